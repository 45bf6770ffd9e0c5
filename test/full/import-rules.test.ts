// A rule that matches nothing looks the same as a tidy project, so each is shown to bite.
import path from 'node:path';
import { ESLint } from 'eslint';
import tseslint from 'typescript-eslint';
import { expect, test } from 'vitest';
import { PROJECT_ROOT } from '../support/scratch';

const eslint = new ESLint({ cwd: PROJECT_ROOT, overrideConfig: tseslint.configs.disableTypeChecked });

test.each([
  ['server/lab/results.ts', '../languages', /only import the layers below/],
  ['server/deps/rules.ts', '../change/language', /only import the layers below/],
  ['server/languages/go/index.ts', '../rust', /No language imports another/],
  ['server/checks/summary.ts', '../languages/go', /through the list/],
  ['extension/server.ts', '../server/platform/errors', /only server\/protocol/],
  ['server/protocol/verdicts.ts', 'vscode', /Only extension/],
  ['server/agents/formats/fields.ts', './claude', /cycle/],
])('%s may not import %s', async (file, imported, refusal) => {
  const text = `import * as other from '${imported}';\nexport const copy = other;\n`;
  const [{ messages }] = await eslint.lintText(text, { filePath: path.join(PROJECT_ROOT, file) });
  expect(messages.map(({ message }) => message).join()).toMatch(refusal);
});
