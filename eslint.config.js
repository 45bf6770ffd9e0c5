import js from '@eslint/js';
import globals from 'globals';
import tseslint from 'typescript-eslint';

// Each layer of server/ may import the layers below it, and none beside or above it.
const LAYERS = [
  ['cli'],
  ['lsp', 'study'],
  ['agents'],
  ['checks'],
  ['review', 'ledger'],
  ['replay', 'deps'],
  ['shell', 'project'],
  ['syntax'],
  ['platform'],
  ['protocol'],
];
const FOLDERS = LAYERS.flat();
const forbid = (...patterns) => ({ 'no-restricted-imports': ['error', { patterns }] });
const noVscode = { regex: '^vscode$', message: 'Only extension/ knows VS Code.' };

const layerRules = LAYERS.flatMap((layer, depth) =>
  layer.map((folder) => {
    const closed = LAYERS.slice(0, depth + 1)
      .flat()
      .filter((other) => other !== folder);
    const upward = {
      regex: `^(\\.\\./)+(${[...closed, 'extension'].join('|')})/`,
      message: `server/${folder} may only import the layers below it (docs/architecture.md).`,
    };
    return { files: [`server/${folder}/**`], rules: forbid(noVscode, upward) };
  }),
);

export default tseslint.config(
  { ignores: ['dist', '.vscode-test'] },
  js.configs.recommended,
  { languageOptions: { globals: globals.node } },
  { files: ['test/**/*.ts'], extends: [tseslint.configs.recommended] },
  {
    files: ['{extension,server,media}/**/*.ts'],
    extends: [tseslint.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true, tsconfigRootDir: import.meta.dirname } },
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/no-non-null-assertion': 'error',
      '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true }],
      eqeqeq: 'error',
    },
  },
  ...layerRules,
  {
    files: ['{extension,media}/**/*.ts'],
    rules: forbid({
      regex: `/server/(${FOLDERS.filter((folder) => folder !== 'protocol').join('|')})/`,
      message: 'The editor side shares only server/protocol.',
    }),
  },
);
