import path from 'node:path';
import { expect, test } from 'vitest';
import { LANGUAGES } from '../../server/languages';
import { joinedLine, TestCommandFinder } from '../../server/questions/commands';
import { memoryTree } from '../support/memory-tree';
import { scratchFolder, writeFiles } from '../support/scratch';

const PYTHON = process.platform === 'win32' ? 'python' : 'python3';
const CI = '.github/workflows/ci.yml';

async function firstCommand(changed: string, files: Record<string, string>) {
  const finder = new TestCommandFinder(LANGUAGES, path.resolve('/no/project'), memoryTree(files), {});
  const [first] = (await finder.commandsFor([changed])).flat();
  return first && { ...first, line: joinedLine([first]) };
}

test.each<[string, Record<string, string>, string | undefined]>([
  ['a.js', { 'package.json': '{"scripts":{"test":"ava"}}' }, 'npm test'],
  [
    'a.js',
    { 'package.json': '{"scripts":{"test:watch":"jest --watch","test:e2e":"jest -c e.json"}}' },
    'npm run test:e2e',
  ],
  ['web/src/a.js', { 'web/package.json': '{"scripts":{"test":"mocha"}}' }, 'cd web && npm test'],
  [
    'a.py',
    { 'tox.ini': '[testenv]\ncommands =\n  coverage erase\n  coverage run -m pytest {posargs:tests}\n' },
    `${PYTHON} -m pytest tests`,
  ],
  [
    'a.py',
    {
      'tox.ini':
        '[testenv]\r\nsetenv =\r\n  TZ=UTC\r\ncommands = {envpython} -m pytest \\\r\n  --cov a --basetemp={envtmpdir} -W error {posargs}\r\n',
    },
    `export TZ=UTC && ${PYTHON} -m pytest -W error`,
  ],
  [
    'a.py',
    {
      'pyproject.toml':
        '[tool.tox.env_run_base]\ncommands = [["pytest", "-v", {replace = "posargs", default = ["t"]}]]\n',
    },
    `${PYTHON} -m pytest -v t`,
  ],
  [
    'a.py',
    { 'noxfile.py': 'def tests(session):\n    session.run("pytest", "-m", "not slow", *session.posargs)\n' },
    `${PYTHON} -m pytest -m 'not slow'`,
  ],
  [
    'a.go',
    {
      Makefile:
        'PKGS ?= ./...\nsetup:\n\tgo mod tidy\ntest: setup\n\t@go test -tags fts -coverprofile=c.out $(PKGS)\n',
      'package.json': '{"scripts":{"test":"jest"}}',
    },
    'go test -tags fts ./...',
  ],
  ['a.go', { Makefile: 'test:\n\tgo test $(shell go list ./...)\n' }, undefined],
  [
    'core/src/a.rs',
    {
      [CI]: 'jobs:\n  a:\n    steps:\n      - run: cargo test --target ${{ matrix.t }}\n      - run: |\n          cargo install x\n          cargo test --lib\n          cargo test --all-features\n        working-directory: core\n',
    },
    'cd core && cargo test --all-features',
  ],
  [
    'a.py',
    { '.gitlab-ci.yml': 'unit:\n  script:\n    - pip install -e .\n    - pytest -x\n' },
    `${PYTHON} -m pytest -x`,
  ],
  ['a.py', { [CI]: ': [', 'tox.ini': '[', 'pyproject.toml': '[[', Makefile: 'test: test' }, undefined],
])('for %s in %j', async (changed, files, expected) => {
  expect((await firstCommand(changed, files))?.line).toBe(expected);
});

test('a script is spelled out with those that it calls', async () => {
  const scripts = { pretest: 'tsc', test: 'npm run unit -- --bail', unit: 'mocha' };
  const command = await firstCommand('a.js', { 'package.json': JSON.stringify({ scripts }) });
  expect(command?.spelledOut).toMatch(/ && tsc && mocha --bail$/);
});

test.each([
  ['a.js', 'npm test', 'Jest', ['t/a.test.js'], 'npm test -- --runTestsByPath --coverage=false t/a.test.js'],
  [
    'a.py',
    'python3 -m pytest -x tests',
    'pytest',
    ['tests/test_a.py'],
    'python3 -m pytest -x tests/test_a.py',
  ],
  ['a.go', 'go test -race ./...', 'go test', ['a_test.go', 'b/b_test.go'], 'go test -race ./ ./b'],
])('narrows the line of %s and keeps its flags', async (file, line, runner, files, expected) => {
  const rules = await LANGUAGES.find((language) => language.owns(file))?.review?.();
  expect(rules?.commands?.narrow?.(line, runner, files)).toBe(expected);
});

test.each<[Record<string, string>, string[], string]>([
  [
    {
      'Cargo.toml': '[workspace]\nmembers = ["crates/*"]\n',
      'crates/a/Cargo.toml': '[package]\n',
      'fuzz/Cargo.toml': '[package]\n',
    },
    ['Cargo.toml', 'crates/a/src/lib.rs', 'fuzz/src/lib.rs'],
    'cargo test --workspace && (cd fuzz && cargo test)',
  ],
  [
    {
      'pom.xml': '<project><modules><module>core</module></modules></project>',
      'core/pom.xml': '<project/>',
      'demo/pom.xml': '<project/>',
    },
    ['pom.xml', 'core/src/main/java/A.java', 'demo/src/main/java/B.java'],
    'mvn test && (cd demo && mvn test)',
  ],
  [
    {
      'settings.gradle': "include 'core'",
      'core/build.gradle': 'plugins { id "java" }',
      'demo/settings.gradle': "rootProject.name = 'demo'",
      'demo/build.gradle': 'plugins { id "java" }',
    },
    ['build.gradle', 'core/src/main/java/A.java', 'demo/src/main/java/B.java'],
    'gradle test && (cd demo && gradle test)',
  ],
  [
    {
      'package.json': '{"scripts":{"test":"ava"}}',
      'tests/fixtures/package.json': '{"scripts":{"test":"jest"}}',
    },
    ['a.js', 'tests/fixtures/package.json'],
    'npm test',
  ],
])("a member's tests are not run again beside those of the whole: %j", async (files, changed, expected) => {
  const root = scratchFolder();
  writeFiles(root, files);
  const projects = await new TestCommandFinder(LANGUAGES, root, memoryTree(files), {}).commandsFor(changed);
  expect(joinedLine(projects.map(([first]) => first))).toBe(expected);
});
