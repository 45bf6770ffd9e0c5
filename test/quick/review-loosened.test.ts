import { expect, test } from 'vitest';
import { LANGUAGES } from '../../server/languages';
import { findLoosenedChecks } from '../../server/questions/loosened';
import { SourceParser } from '../../server/change/source/parser';
import { memoryChange } from '../support/memory-tree';

async function loosened(edits: Record<string, (string | undefined)[]>) {
  const { trees, changes } = memoryChange(edits);
  const findings = await findLoosenedChecks(new SourceParser(LANGUAGES), trees, changes);
  return findings.map(({ line, message }) => `${line}: ${message.replace(/\. Fix .*/, '')}`);
}

const CI = '.github/workflows/ci.yml';
const job = (...steps: string[]) =>
  `jobs:\n  test:\n    steps:\n${steps.map((step) => `      - ${step}\n`).join('')}`;

test.each([
  [
    'tsconfig.json',
    '{"compilerOptions":{"strict":true}}',
    '// Why.\n{"compilerOptions":{"strict":false,}}',
    '2: "strict" is turned off',
  ],
  [
    'tsconfig.json',
    '{"compilerOptions":{"strict":true}}',
    '{"compilerOptions":{}}',
    '1: "strict" is removed',
  ],
  ['.c8rc.json', '{"lines":95}', '{"lines":10}', '1: "lines" goes from 95 to 10'],
  [
    'jest.config.js',
    'module.exports = { global: { branches: 80 } };',
    'module.exports = { global: { branches: 5 } };',
    '1: "branches" goes from 80 to 5',
  ],
  [
    'eslint.config.js',
    "[{ rules: { eqeqeq: 'error' } }]",
    "[{ rules: { eqeqeq: 'warn' } }]",
    '1: "eqeqeq" goes from error to warn',
  ],
  [
    '.eslintrc.yml',
    'rules:\r\n  a: 2\r\n',
    'rules:\r\n  a: 2\r\n  no-undef: 0\r\n',
    '3: "no-undef" is turned off',
  ],
  [
    'pyproject.toml',
    '[tool.ruff.lint]\nignore = ["E501"]\n',
    '[tool.ruff.lint]\nignore = ["E501", "F821"]\n',
    '2: "ignore" now holds "F821"',
  ],
  [
    'pyproject.toml',
    '[project]\n',
    '[project]\n[tool.ruff.lint]\nignore = [\n  "F821",\n  "F401",\n]\n',
    '4: "ignore" now holds "F821", "F401"',
  ],
  [
    'setup.cfg',
    '[coverage:report]\nfail_under = 100\n',
    '[coverage:report]\nfail_under = 60\n',
    '2: "fail_under" goes from 100 to 60',
  ],
  [
    'package.json',
    '{"scripts":{"lint":"eslint --max-warnings 0 ."}}',
    '{"scripts":{"lint":"eslint --max-warnings 50 ."}}',
    '1: "max-warnings" goes from 0 to 50',
  ],
  [
    'package.json',
    '{"scripts":{"test":"node --test"}}',
    '{"scripts":{"test":"true"}}',
    '1: "node --test" is no longer run',
  ],
  ['pom.xml', '<a></a>', '<a><skipTests>true</skipTests></a>', '1: "skipTests" is turned on'],
  [CI, job('run: pytest'), job('run: pytest || true'), '4: "pytest || true" can no longer fail'],
  [
    CI,
    job('run: go test ./...'),
    job('run: go test ./...\n        continue-on-error: true'),
    '5: "continue-on-error" is turned on',
  ],
  [CI, job('run: npm run lint', 'run: npm test'), job('run: npm test'), '4: "npm run lint" is no longer run'],
  ...['npx vitest run -u', 'pytest --snapshot-update', 'npm test -- --updateSnapshot'].map((line) => [
    CI,
    job(`run: ${line.replace(/( --)? -\S+$/, '')}`),
    job(`run: ${line}`),
    `4: "${line}" now rewrites the stored snapshots, so none of them can fail`,
  ]),
  ['src/a.ts', 'f();\n', '// @ts-nocheck\nf();\n', '1: This turns a check off for the whole file'],
  ['test/a.js', '', "test.skip('a', f);\n", '1: This test is skipped, so it checks nothing'],
  [
    'a_test.go',
    '',
    'func TestA(t *testing.T) {\n\tt.Skip("later")\n}\n',
    '2: This test is skipped, so it checks nothing',
  ],
])('finds a looser %s: %s', async (file, before, after, expected) => {
  expect(await loosened({ [file]: [before, after] })).toEqual([expected]);
});

test.each<[string, Record<string, (string | undefined)[]>]>([
  ['a stricter setting', { '.c8rc.json': ['{"lines":10}', '{"lines":95}'] }],
  ['ignored build output', { '.eslintrc.json': ['{}', '{"ignorePatterns":["dist"]}'] }],
  [
    'a new script that updates snapshots',
    {
      'package.json': ['{"scripts":{"test":"jest"}}', '{"scripts":{"test":"jest","test:update":"jest -u"}}'],
    },
  ],
  [
    'flags that only look like it',
    {
      [CI]: [
        job('run: mvn test', 'run: npx mocha'),
        job('run: mvn test --update-snapshots', 'run: npx mocha -u tdd'),
      ],
    },
  ],
  ['another linter', { [CI]: [job('run: flake8'), job('run: ruff check')] }],
  ['a newer target', { 'tsconfig.json': ['{"target":"ES2022"}', '{"target":"ES2020"}'] }],
  [
    'a setting that moved',
    { 'setup.cfg': ['[mypy]\nstrict = True\n', ''], 'pyproject.toml': ['', '[tool.mypy]\nstrict = true\n'] },
  ],
  [
    'a renamed file',
    { 'a.js': ['/* eslint-disable */\n', undefined], 'b.js': [undefined, '/* eslint-disable */\n'] },
  ],
  [
    'a skip on one platform',
    { 'tests/a.py': ['', '@pytest.mark.skipif(WINDOWS, reason="no fork")\ndef test_a(): ...\n'] },
  ],
  [
    'the exceptions of a linter that is new',
    {
      [CI]: [job('run: flake8'), job('run: flake8', 'run: ruff check')],
      'pyproject.toml': ['', '[tool.ruff.lint]\nignore = ["B028"]\n'],
    },
  ],
  [
    'the exceptions of the first coverage threshold',
    {
      'vitest.config.ts': [
        'test: {}',
        "test: { coverage: { exclude: ['src/evals/**'], thresholds: { lines: 22 } } }",
      ],
    },
  ],
  ['a broken file', { 'tsconfig.json': ['{}', '{"a'], [CI]: ['', ': ['], 'pyproject.toml': ['', '[['] }],
])('passes over %s', async (_name, edits) => {
  expect(await loosened(edits)).toEqual([]);
});
