import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { parse } from 'smol-toml';
import { describe, expect, onTestFinished, test } from 'vitest';
import { java } from '../../server/languages/java/replay';
import { python } from '../../server/languages/python/replay';
import { readJUnit } from '../../server/lab/runners/junit-xml';
import { readTap } from '../../server/lab/runners/tap';
import { writeFiles } from '../support/scratch';

function project(files: Record<string, string>) {
  const root = fs.mkdtempSync(path.join(os.tmpdir(), 'probative-unit-'));
  onTestFinished(() => fs.rmSync(root, { recursive: true }));
  writeFiles(root, files);
  return root;
}

const treeOf = (texts: Record<string, string>) => ({
  files: new Map(Object.keys(texts).map((file) => [file, { mode: '100644', oid: file }])),
  read: async (file: string) => texts[file],
});

const runnerOf = (line: string) =>
  [...python.runners, ...java.runners].find((runner) => runner.matches(line.split(' ')));

test.each([
  ['python3.12 -W error -X dev -m pytest -q', 'pytest'],
  ['python -m coverage run --source app -m pytest', 'pytest'],
  ['python -Bm unittest discover', 'unittest'],
  ['python manage.py test shop', 'unittest'],
  ['./mvnw -q clean verify', 'Maven'],
  ['./gradlew :core:integrationTest', 'Gradle'],
  ['pytest --collect-only', undefined],
  ['python -c pytest', undefined],
  ['python manage.py migrate', undefined],
  ['mvn package -DskipTests', undefined],
  ['gradle build -x test', undefined],
  ['gradle testClasses', undefined],
  ['ptw . --runner tox', undefined],
])('%s is run by %s', (line, name) => expect(runnerOf(line)?.name).toBe(name));

test.each([
  ['ptw', 'pytest'],
  ['.venv/bin/ptw . --now --delay 1 -k slug', '.venv/bin/pytest -k slug'],
  ['python -m pytest_watch --onpass say src -- -q tests', 'python -m pytest -q tests'],
  ['pytest -f tests', 'pytest tests'],
])('the watcher %s is replayed as %s', (line, replayed) => {
  const [runner, argv] = [runnerOf(line)!, line.split(' ')];
  expect([runner.watches?.(argv, {}), runner.repeatable?.(argv).join(' ')]).toEqual([true, replayed]);
});

test.each([
  ['pytest --snapshot-update -f tests', 'pytest tests'],
  ['mvn -U clean deploy sonar:sonar', 'mvn clean verify'],
  ['gradle test publishToMavenLocal --scan --tests run', 'gradle test --tests run'],
])('%s is repeated as %s', (line, repeated) =>
  expect(runnerOf(line)?.repeatable?.(line.split(' ')).join(' ')).toBe(repeated),
);

describe('commands', () => {
  const at = (...titles: string[]) => ({ titles, line: 1, endLine: 1 });

  test('pytest runs in the nearest project, with its environment', async () => {
    const root = project({
      'api/pyproject.toml': '',
      'api/.venv/pyvenv.cfg': '',
      'api/.venv/bin/python': '',
      'api/tests/test_a.py': 'def test_a(): pass',
    });
    expect(await python.tests!.commandFor?.(root, ['api/tests/test_a.py'], at('test_a'))).toBe(
      '(cd api && .venv/bin/python -m pytest tests/test_a.py::test_a)',
    );
    expect(await python.tests!.commandFor?.(root, ['api/pyproject.toml'])).toBeUndefined();
  });

  test('unittest is used where nothing shows pytest', async () => {
    const root = project({ 'tests/test_a.py': 'class A(TestCase):\n  def test_a(self): pass' });
    expect(await python.tests!.commandFor?.(root, ['tests/test_a.py'], at('A', 'test_a'))).toMatch(
      /-m unittest tests\.test_a\.A\.test_a$/,
    );
    expect(python.tests!.projectCommand?.(root)).toMatch(/-m unittest discover -s tests$/);
  });

  test.each([
    [
      { 'pom.xml': '<module>core</module>', 'core/pom.xml': '', mvnw: '' },
      /^\.\/mvnw test -pl core -am .* '-Dtest=shop\.ATest\$In#adds'$/,
    ],
    [{ 'settings.gradle': '' }, /^gradle :core:test --tests 'shop\.ATest\$In\.adds'$/],
  ])('a nested Java test is run from the top of its build', async (files, line) => {
    const file = 'core/src/test/java/shop/ATest.java';
    const root = project({ ...files, [file]: 'package shop;' });
    expect(await java.tests!.commandFor?.(root, [file], at('ATest', 'In', 'adds'))).toMatch(line);
  });
});

describe.each([
  ['LF', (text: string) => text],
  ['CRLF', (text: string) => text.replaceAll('\n', '\r\n')],
])('settings with %s are split by key', (_name, saved) => {
  const merge = async (language: typeof python, file: string, base: string, candidate: string) =>
    (await language.sides!.mergeTestSide?.(file, saved(base), saved(candidate)))?.replaceAll('\r', '');

  test('pyproject.toml', async () => {
    const [base, tests] = ['[project]\nversion = "1"\n', '[tool.pytest.ini_options]\nminversion = 6.0\n'];
    const merged = await merge(python, 'pyproject.toml', base, base.replace('1', '2') + tests);
    expect(parse(merged ?? '')).toEqual(parse(base + tests));
    expect(merged).toContain('6.0');
    expect(await merge(python, 'pyproject.toml', base, base + tests)).toBe(base + tests);
    expect(await merge(python, 'pyproject.toml', base, '[project')).toBe(base);
  });

  test('setup.cfg and tox.ini', async () => {
    const [base, tests] = ['[metadata]\nversion = 1\n', '[tool:pytest]\naddopts = -q\n'];
    expect(await merge(python, 'setup.cfg', base, tests + base.replace('1', '2'))).toBe(`${base}\n${tests}`);
    expect(await merge(python, 'tox.ini', '[flake8]\na = 1\n', '[flake8]\na = 2\n')).toBe(
      '[flake8]\na = 1\n',
    );
  });

  test('a docstring travels for its examples, and not for its prose', async () => {
    const source = (prose: string, shown: string, divisor = 2) =>
      `def half(n):\n    """${prose}\n\n    >>> half(2)\n    ${shown}\n\n    ${prose}\n    """\n    return n / ${divisor}\n`;
    const base = source('Halves.', '1');
    expect(await merge(python, 'a.py', base, source('Divides.', '1', 3))).toBe(base);
    expect(await merge(python, 'a.py', base, source('Divides.', '1.0', 3))).toBe(source('Divides.', '1.0'));
  });

  test('pom.xml', async () => {
    const pom = (version: number, scope = '') =>
      `<project>\n<version>${version}</version><dependencies><dependency><artifactId>a</artifactId>${scope}</dependency></dependencies></project>`;
    expect(await merge(java, 'pom.xml', pom(1), pom(2))).toBe(pom(1));
    expect(await merge(java, 'pom.xml', pom(1), pom(1, '<scope>test</scope>'))).toBe(pom(1));
    expect(await merge(java, 'pom.xml', pom(1), '<project')).toBe(pom(1));
  });

  test('build.gradle.kts and the version catalog', async () => {
    const script = (version: number, more = '') =>
      `dependencies {\n  implementation("a:a:${version}")\n${more}}\n`;
    const added = '  testImplementation(libs.junit)\n';
    const merged = await merge(java, 'build.gradle.kts', script(1), script(2, added));
    expect(merged).toBe(`${script(1)}\ndependencies {\n${added}}\n`);
    const catalog = await merge(
      java,
      'gradle/libs.versions.toml',
      '[versions]\na = "1"\n',
      '[versions]\na = "2"\njunit = "5"\n',
    );
    expect(parse(catalog ?? '')).toEqual({ versions: { a: '1', junit: '5' } });
  });
});

describe('unblocking', () => {
  test('a Python module is left alone when a call with unknown effects would have to go', async () => {
    const message = `ImportError: cannot import name 'plugin' from 'app'\n  File "test_a.py", line 1, in <module>`;
    const base = treeOf({ 'test_a.py': 'from app import plugin, register\nregister(plugin)\n' });
    expect(await python.failures!.unblock?.({ scope: 'test_a.py', message }, base)).toEqual(new Map());
  });

  test('a Java set-up method throws, and a class that loses a rule goes whole', async () => {
    const file = 'src/test/java/ATest.java';
    const unblocked = async (member: string) => {
      const message = `${file}:2: error: cannot find symbol: class Fresh`;
      const edits = await java.failures!.unblock?.(
        { scope: '', message },
        treeOf({ [file]: `class ATest {\n${member}\n}` }),
      );
      return [...(edits ?? [])];
    };
    expect(await unblocked('@Before void start() { new Fresh(); }')).toEqual([
      [
        file,
        'class ATest {\n@Before void start() { throw new LinkageError("This test needs new code: Fresh"); }\n}',
      ],
    ]);
    expect(await unblocked('@Rule Fresh rule = new Fresh();')).toEqual([[file, undefined]]);
  });
});

describe('report formats', () => {
  test('TAP from several files, with diagnostics and directives', async () => {
    const text = '1..1\r\nok 1 - a\r\n1..2\r\nnot ok 1 - b\r\n# got 2\r\nnot ok 2 - c # TODO later\r\n';
    expect(await readTap(text)).toEqual([
      { titles: ['a'], outcome: 'passed' },
      { titles: ['b'], outcome: 'failed', message: 'got 2' },
      { titles: ['c'], outcome: 'skipped' },
    ]);
  });

  test('a script that only says ok writes no TAP', async () => {
    expect(await readTap('ok\nok so far\n')).toBeUndefined();
  });

  test('JUnit XML with nested suites, and one that was cut off', () => {
    const text =
      '<testsuites><testsuite name="a"><testsuite name="b"><testcase name="c"><error message="m">trace</error></testcase></testsuite></testsuite></testsuites>';
    expect(readJUnit(text)).toMatchObject([
      { suites: ['a', 'b'], name: 'c', outcome: 'failed', message: 'm\ntrace' },
    ]);
    expect(readJUnit(text.slice(0, text.indexOf('<error')))).toBeUndefined();
  });
});
