import { writeFileSync } from 'node:fs';
import { build } from 'esbuild';

const SOURCE = `
  import { toJSONSchema } from 'zod/mini';
  import { configSchema } from './server/project/config';
  export default toJSONSchema(configSchema, { target: 'draft-7' });`;

/** Writes the JSON schema of probative.json from the schema that reads the file, so the two can't differ. */
export async function writeConfigSchema(file) {
  const { outputFiles } = await build({
    stdin: { contents: SOURCE, resolveDir: '.' },
    bundle: true,
    write: false,
    format: 'esm',
    platform: 'node',
    mainFields: ['module', 'main'],
  });
  const url = `data:text/javascript;base64,${Buffer.from(outputFiles[0].contents).toString('base64')}`;
  const { default: schema } = await import(url);
  writeFileSync(file, `${JSON.stringify({ ...schema, allowTrailingCommas: true }, null, 2)}\n`);
}
