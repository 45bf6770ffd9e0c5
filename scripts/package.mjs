// Packs the built extension as probative.vsix.
import { statSync } from 'node:fs';
import { createVSIX } from '@vscode/vsce';

const FILE = 'probative.vsix';
const LIMIT = 6_000_000;

await createVSIX({
  packagePath: FILE,
  dependencies: false,
  allowMissingRepository: true,
  rewriteRelativeLinks: false,
});
const { size } = statSync(FILE);
if (size > LIMIT) throw new Error(`${FILE} has ${size} bytes, and the limit is ${LIMIT}.`);
