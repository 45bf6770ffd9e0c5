import { readdirSync } from 'node:fs';
import js from '@eslint/js';
import { createNodeResolver, importX } from 'eslint-plugin-import-x';
import globals from 'globals';
import tseslint from 'typescript-eslint';

// Each layer of server/ may import the layers below it, and none beside or above it.
const LAYERS = [
  ['cli'],
  ['lsp', 'study'],
  ['agents'],
  ['checks'],
  ['languages', 'ledger'],
  ['assess'],
  ['questions'],
  ['lab'],
  ['change', 'deps'],
  ['shell', 'project'],
  ['formats'],
  ['syntax'],
  ['platform'],
  ['protocol'],
];
const LANGUAGES = readdirSync(`${import.meta.dirname}/server/languages`).filter(
  (name) => !name.endsWith('.ts'),
);
const inServer = (folder) => `./server/${folder}`;

const layers = LAYERS.flatMap((layer, depth) =>
  layer.map((folder) => ({
    target: inServer(folder),
    from: [
      './extension',
      ...LAYERS.slice(0, depth + 1)
        .flat()
        .filter((other) => other !== folder)
        .map(inServer),
    ],
    message: `server/${folder} may only import the layers below it (docs/architecture.md).`,
  })),
);
const languagesApart = LANGUAGES.map((name) => ({
  target: inServer(`languages/${name}`),
  from: inServer('languages'),
  except: [`./${name}`, './language.ts'],
  message: 'No language imports another, or the list.',
}));
const listOnly = {
  target: LAYERS.slice(0, 4).flat().map(inServer),
  from: LANGUAGES.map((name) => inServer(`languages/${name}`)),
  message: 'A language is reached through the list in server/languages.',
};
const editorSide = {
  target: ['./extension', './media'],
  from: './server',
  except: ['./protocol'],
  message: 'The editor side shares only server/protocol.',
};

export default tseslint.config(
  { ignores: ['**/dist', '.vscode-test'] },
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
  {
    files: ['{extension,server,media}/**/*.ts'],
    plugins: { 'import-x': importX },
    settings: {
      'import-x/extensions': ['.ts'],
      'import-x/parsers': { '@typescript-eslint/parser': ['.ts'] },
      'import-x/resolver-next': [createNodeResolver({ extensions: ['.ts'] })],
    },
    rules: {
      'import-x/no-cycle': ['error', { ignoreExternal: true }],
      'import-x/no-restricted-paths': [
        'error',
        { basePath: import.meta.dirname, zones: [...layers, ...languagesApart, listOnly, editorSide] },
      ],
    },
  },
  {
    files: ['server/**/*.ts'],
    rules: {
      'no-restricted-imports': ['error', { name: 'vscode', message: 'Only extension/ knows VS Code.' }],
    },
  },
);
