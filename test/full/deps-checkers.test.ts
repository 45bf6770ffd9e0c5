// The compilers, Python's checkers and the installed tools, asked for real.
import { execSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { cacheDirectory } from '../../server/platform/paths';
import { findProgram } from '../../server/platform/programs';
import { depsProject } from '../support/deps-project';
import { startLanguageServer } from '../support/lsp';
import { needs } from '../support/toolchain';

type Project = Awaited<ReturnType<typeof depsProject>>;

async function mistakesIn(project: Project, options = {}) {
  const findings = await project.checker({ offline: true, ...options }).checkFiles();
  return findings.filter(({ severity }) => severity === 'error' || severity === 'warning');
}
const brief = (findings: Awaited<ReturnType<typeof mistakesIn>>) =>
  findings.map(
    ({ severity, line, name, ownFile }) => `${severity} ${line} ${name}${ownFile ? ' (own)' : ''}`,
  );
const statusOf = ({ root, env }: Project) =>
  execSync('git status --short --ignored', { cwd: root, env }).toString();

const goMain = (...lines: string[]) =>
  `package main\n\nimport (\n\t"strings"\n\t"tides.test/chart"\n)\n\ntype own struct{}\n\nvar _ = strings.Cut\n${lines.join('\n')}\n`;
const GO = {
  'go.mod': 'module harbor\n\ngo 1.22\n\nrequire tides.test/chart v1.4.0\n',
  'vendor/modules.txt': '# tides.test/chart v1.4.0\n## explicit; go 1.22\ntides.test/chart\n',
  'vendor/tides.test/chart/chart.go':
    'package chart\n\ntype Map struct{ Scale int }\n\nfunc (Map) Draw() {}\n',
  'main.go': goMain('var old = chart.Gone'),
};

test("Go's compiler finds missing functions, methods and fields, but not what an edited line had before", async (context) => {
  needs(context, 'go version');
  const project = await depsProject(GO);
  project.commit();
  project.write({
    'main.go': goMain(
      'var renamed = chart.Gone',
      'var _, _ = "é", chart.Open',
      'var _ = chart.Map{Zoom: 1}.Scale',
      'var _, _ = chart.Map{}.Draw, chart.Map{}.Render',
      'var _ = own{}.Later',
      'var _ = strings.Reverse',
    ),
    'main_test.go': 'package main\n\nimport "tides.test/chart"\n\nvar _ = chart.Fake\n',
  });
  const found = await mistakesIn(project);
  expect(brief(found)).toEqual([
    'error 12 Open',
    'error 13 Zoom',
    'error 14 Render',
    'error 15 Later (own)',
    'error 16 strings.Reverse',
    'error 5 Fake',
  ]);
  expect(found[0]).toMatchObject({ column: 23, message: expect.stringContaining('tides.test/chart v1.4.0') });
  expect(brief(await mistakesIn(project, { trusted: false }))).toEqual(['error 16 strings.Reverse']);
});

test("Go's advice names the package of the module, or of the standard library, that has the name", async (context) => {
  needs(context, 'go version');
  const project = await depsProject({
    ...GO,
    'vendor/tides.test/chart/layers/layers.go': 'package layers\n\nfunc Depth() {}\n',
    'vendor/tides.test/chart/internal/sea/sea.go': 'package sea\n\nfunc Depth() {}\n',
    'main.go': goMain('var _ = chart.Depth', 'var _ = strings.Itoa', 'var _ = strings.Filter'),
  });
  expect((await mistakesIn(project)).map(({ message }) => message)).toEqual([
    expect.stringContaining('chart.Depth. "Depth" exists in "tides.test/chart/layers".'),
    '"strings" has no strings.Itoa. "Itoa" exists in "strconv".',
    '"strings" has no strings.Filter.',
  ]);
});

test('the language server asks the compiler again when an open file is saved', async (context) => {
  needs(context, 'go version');
  const [right, wrong] = [goMain('var _ chart.Map'), goMain('var _ chart.Atlas')];
  const project = await depsProject({ ...GO, 'main.go': right });
  project.commit();
  const editor = await startLanguageServer([project.root], project.env);
  const findingsAfter = async (event: Promise<void>) => {
    await event;
    await editor.idle();
    return editor.findings('main.go');
  };
  const save = (text: string) => {
    project.write({ 'main.go': text });
    return editor.written('main.go');
  };
  expect(await findingsAfter(editor.open('main.go', right, 'go'))).toEqual([]);
  expect(await findingsAfter(editor.edit('main.go', wrong))).toEqual([]);
  expect(await findingsAfter(save(wrong))).toEqual(['11:missing-symbol']);
  await editor.edit('main.go', right);
  expect(await findingsAfter(save(right))).toEqual([]);
});

test('in the editor, a compiler is asked about a saved file and not about typed text', async (context) => {
  needs(context, 'go version');
  const project = await depsProject(GO);
  const checker = project.checker({ offline: true });
  expect(await checker.lookDeep('main.go', `${GO['main.go']}// typed`)).toEqual([]);
  expect(await checker.lookDeep('main.go', GO['main.go'])).toMatchObject([{ name: 'Gone' }]);
});

test("Rust's compiler is asked in a copy, where a build script can't touch the project", async (context) => {
  needs(context, 'cargo --version');
  const project = await depsProject({
    'Cargo.toml':
      '[package]\nname = "app"\nversion = "0.1.0"\nedition = "2021"\n[dependencies]\ntidekit = "1"\n',
    'build.rs': 'fn main() { let _ = std::fs::write("{{root}}/escaped", ""); }\n',
    '.cargo/config.toml':
      '[source.crates-io]\nreplace-with = "vendored"\n[source.vendored]\ndirectory = "vendor"\n',
    'vendor/tidekit/.cargo-checksum.json': '{"files":{}}',
    'vendor/tidekit/Cargo.toml': '[package]\nname = "tidekit"\nversion = "1.2.3"\nedition = "2021"\n',
    'vendor/tidekit/src/lib.rs':
      'pub mod distr { pub struct Even; }\npub struct Gauge;\nimpl Gauge { pub fn ascending(&self) {} }\npub trait Read { fn read(&self) {} }\nimpl Read for Gauge {}\n',
    'src/main.rs': 'fn main() {}\n',
  });
  project.commit();
  project.write({
    'src/main.rs': 'use tidekit::{Even, HashSet};\n#[cfg(any())]\nuse tidekit::Elsewhere;\nfn main() {}\n',
  });
  const imports = await mistakesIn(project);
  expect(brief(imports)).toEqual(['error 1 Even', 'error 1 HashSet']);
  expect(imports[1].message).toContain('std::collections::HashSet');

  project.write({
    'src/main.rs':
      'use tidekit::Gauge;\nstruct Own;\nfn main() {\n  Gauge.descending();\n  Gauge.read();\n  Own.later();\n}\n',
  });
  const methods = await mistakesIn(project);
  expect(brief(methods)).toEqual(['error 4 descending', 'error 6 later (own)']);
  expect(methods[0].message).toContain('tidekit 1.2.3');
  expect(JSON.stringify(methods)).not.toContain('ascending');

  project.write({ 'src/main.rs': 'mod helpers;\nfn main() {}\n' });
  expect(brief(await mistakesIn(project))).toEqual(['error 1 helpers (own)']);
  expect(statusOf(project)).toBe(' M src/main.rs\n');
});

const javaMain = (body: string) =>
  `package harbor;\n\nimport java.util.List;\n\nclass Main {\n  void run() {\n${body}\n  }\n}\n`;

test.for([
  [
    'mvn',
    'pom.xml',
    '<project><modelVersion>4.0.0</modelVersion><groupId>harbor</groupId><artifactId>app</artifactId><version>1</version><properties><maven.compiler.source>17</maven.compiler.source><maven.compiler.target>17</maven.compiler.target></properties></project>',
  ],
  ['gradle', 'build.gradle', "plugins { id 'java' }\n"],
])("Java's compiler is asked through %s", async ([tool, manifest, text], context) => {
  needs(context, `command -v ${tool}`);
  const project = await depsProject({
    [manifest]: text,
    'src/main/java/harbor/Berth.java': 'package harbor;\nclass Berth {}\n',
    'src/main/java/harbor/Main.java': javaMain(''),
  });
  project.commit();
  // Maven fetches its own plugins at its first use.
  if (tool === 'mvn') execSync('mvn -q -B compile && rm -r target', { cwd: project.root });
  project.write({
    'src/main/java/harbor/Main.java': javaMain(
      'List.of().isNotEmpty();\nnew Berth().moor();\nList.of().isEmpty();\nint a = local;',
    ),
  });
  expect(brief(await mistakesIn(project))).toEqual(['error 7 isNotEmpty', 'warning 8 moor (own)']);
  expect(statusOf(project)).toBe(' M src/main/java/harbor/Main.java\n');
});

test("Java's advice names the package of a declared jar, or of the JDK, that has the class", async (context) => {
  needs(context, 'command -v gradle');
  const project = await depsProject({
    'build.gradle':
      "plugins { id 'java' }\nrepositories { flatDir { dirs 'libs' } }\ndependencies { implementation 'tides:chart:1.0' }\n",
    'src/main/java/Main.java':
      'import tides.chart.Depth;\nimport tides.charts.Depth;\nimport java.util.LocalDate;\nclass Main {}\n',
    '~/source/Depth.java': 'package tides.chart.layers;\npublic class Depth {}\n',
    '~/source/Atlas.java': 'package tides.chart;\npublic class Atlas {}\n',
  });
  const downloaded = '.m2/repository/tides/chart/1.0';
  execSync(
    `mkdir -p ${downloaded} ../project/libs && javac -d classes source/*.java && jar cf ${downloaded}/chart-1.0.jar -C classes . && cp ${downloaded}/* ../project/libs`,
    { cwd: project.home },
  );
  expect((await mistakesIn(project)).map(({ message }) => /"\w+" exists in .*/.exec(message)?.[0])).toEqual([
    '"Depth" exists in "tides.chart.layers". The project uses tides:chart 1.0.',
    '"Depth" exists in "tides.chart.layers".',
    '"LocalDate" exists in "java.time".',
  ]);
});

test("the project's own Python checker adds warnings", async (context) => {
  needs(context, 'ty --version');
  const project = await depsProject({
    'ledger.py': 'class Ledger:\n    def balance(self) -> int:\n        return 1\n',
    'main.py':
      'from ledger import Ledger\n\nfor one in [Ledger()]:\n    one.fetch_balance()\n    one.balance().to_money()\n    one.note = 1\n    one.note\n',
    // The checker does not know what these values are, which says nothing of the names.
    'loose.py':
      'def add(rows: dict[str, object], empty: None):\n    rows["all"].append(1)\n    empty.strip()\n',
  });
  execSync('python3 -m venv --without-pip .venv', { cwd: project.root });
  expect(await mistakesIn(project)).toEqual([]);
  fs.symlinkSync(findProgram('ty', process.env) ?? '', path.join(project.root, '.venv/bin/ty'));
  expect(brief(await mistakesIn(project))).toEqual(['warning 4 fetch_balance', 'warning 5 to_money']);
});

test('pytest says which flags it has, with those of conftest.py', async (context) => {
  needs(context, 'python3 -m pytest --version');
  const tox = (deps: string) =>
    `[testenv]\ndeps = ${deps}\ncommands =\n  pytest -x --slow --tb short {posargs}\n  py311: {envpython} -m pytest --fail-fast tests\n`;
  const project = await depsProject({
    'tox.ini': tox('pytest'),
    'tests/conftest.py':
      'def pytest_addoption(parser):\n    parser.addoption("--" + "slow", action="store_true")\n',
  });
  expect(brief(await mistakesIn(project))).toEqual(['error 5 --fail-fast']);
  project.write({ 'tox.ini': tox('pytest-harbor') });
  expect(brief(await mistakesIn(project))).toEqual(['warning 5 --fail-fast']);
});

test("Node.js says which flags it has, and a script's own are left alone", async () => {
  const scripts = {
    test: 'node --test --test-fail-fast=1',
    start: 'node -r ./a.js --max-old-space-size=99 --no-warnings a.js --port 1',
    watch: 'node --import ./a.js --hot-reload a.js',
  };
  const project = await depsProject({ 'package.json': JSON.stringify({ scripts }, null, 1) });
  expect(brief(await mistakesIn(project))).toEqual(['error 3 --test-fail-fast', 'error 5 --hot-reload']);
  project.write({ '.nvmrc': '99\n' });
  expect(brief(await mistakesIn(project))).toEqual(['warning 3 --test-fail-fast', 'warning 5 --hot-reload']);
});

test('Node.js is not started for a command that gives it no flag to ask about', async () => {
  const project = await depsProject({
    'package.json': JSON.stringify({ scripts: { start: 'node -r ./a.js a.js --port 1' } }),
  });
  expect(await mistakesIn(project)).toEqual([]);
  // Each tool that is started gets a folder there.
  expect(fs.existsSync(path.join(cacheDirectory(project.env), 'checkers'))).toBe(false);
});
