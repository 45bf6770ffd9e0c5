import path from 'node:path';
import { expect, test } from 'vitest';
import { matchesPrefix } from '../../server/languages/go/deps/settings';
import { archivesIn } from '../support/archive';
import { depsProject } from '../support/deps-project';
import { goSettingsFile } from '../../server/platform/tool-settings';

const OWN_FILE = /\.(go|mod|work|java|xml|gradle|kts|toml|c|cc|cpp|h|txt)$|Makefile$/;
const SPLINTERS = [
  '"',
  "'",
  '`',
  '(',
  ')',
  '{',
  '}',
  '<',
  '>',
  '$(',
  '${',
  '$<',
  '/*',
  '#if',
  '\\',
  '\n',
  '\r',
  '\0',
  '=>',
  ':',
  '.',
  '\ud800',
];

/** Park and Miller's generator, so that a failure repeats. */
function seeded(seed: number) {
  let state = seed;
  return (below: number) => (state = (state * 16807) % 2147483647) % Math.max(below, 1);
}

function mangled(text: string, random: (below: number) => number) {
  const [at, other] = [random(text.length), random(text.length)];
  const tails = ['', text.slice(other), SPLINTERS[random(SPLINTERS.length)] + text.slice(at)];
  return text.slice(0, at) + tails[random(tails.length)];
}

test('no reader throws on truncated or mangled input, and findings stay inside the text', async () => {
  const random = seeded(20261);
  const project = await depsProject({});
  const checker = project.checker({ offline: true, trusted: false });
  const samples = archivesIn(path.join(import.meta.dirname, '../cases/deps'))
    .filter(({ name }) => /^(go|java|c)-/.test(name))
    .flatMap((archive) => Object.entries(archive.filesUnder('')))
    .filter(([file]) => OWN_FILE.test(file) && !file.startsWith('~'));
  let findings = 0;
  for (const [file, text] of samples) {
    for (let round = 0; round < 20; round += 1) {
      const input = mangled(round % 2 ? text : mangled(text, random), random);
      for (const { line, column } of await checker.checkText(file, input)) {
        findings += 1;
        expect(line, input).toBeLessThanOrEqual(input.split(/\r\n?|\n/).length);
        expect(column, input).toBeGreaterThanOrEqual(1);
      }
    }
    checker.close(file);
  }
  expect(findings).toBeGreaterThan(samples.length);
});

test.each(['a.go', 'go.mod', 'A.java', 'pom.xml', 'build.gradle', 'a.c', 'Makefile', 'CMakeLists.txt'])(
  'long repetitions do not stall the reader of %s',
  async (file) => {
    const checker = (await depsProject({})).checker({ offline: true, trusted: false });
    for (const piece of [...SPLINTERS, ' ', 'a', 'A.', '<a>', 'import ', 'include "']) {
      const before = process.cpuUsage().user;
      await checker.checkText(file, piece.repeat(30_000 / piece.length));
      expect(process.cpuUsage().user - before, JSON.stringify(piece)).toBeLessThan(1_500_000);
    }
  },
);

test.each([
  [
    'go.mod',
    'module harbor\r\n\r\nrequire "github.com/dockside/genie" v1.0.0\r\n',
    'github.com/dockside/genie',
  ],
  ['a.go', 'package a\r\nimport "strings"\r\nvar _ = strings.Reverse\r\n', 'Reverse'],
  ['A.java', 'import static\r\n  java.util.List . ofMany;\r\n', 'ofMany'],
  [
    'pom.xml',
    '<project>\r\n<dependency><groupId>a.b</groupId><artifactId>\r\n  genie\r\n</artifactId></dependency></project>',
    'genie',
  ],
  [
    'pom.xml',
    '<project><parent><groupId>a.b</groupId><artifactId><![CDATA[genie]]></artifactId></parent></project>',
    'genie',
  ],
  ['build.gradle', "dependencies {\r\n  api 'a.b:genie:1.0'\r\n}", 'a.b:genie'],
  ['build.gradle', "dependencies {\r  api 'a.b:genie:1.0'\r  because 'c:d'\r}", 'a.b:genie'],
  ['a.c', '\r\n # include <stdgenie.h>\r\n', 'stdgenie.h'],
  ['Makefile', 'CFLAGS = -O2 \\\r\n  -fgenie\r\n', '-fgenie'],
  ['CMakeLists.txt', 'add_compile_options(\r\n  "$<$<CONFIG:Debug>:-fgenie>")', '-fgenie'],
])('a finding in %s covers just the name', async (file, text, name) => {
  const findings = await (await depsProject({})).checker().checkText(file, text);
  const covered = findings.map(({ line, column, endColumn }) =>
    text.split(/\r\n?|\n/)[line - 1].slice(column - 1, endColumn - 1),
  );
  expect(covered).toEqual([name]);
});

test("Maven's credentials go to their own repository, and into no finding", async () => {
  const project = await depsProject({
    '~/.m2/settings.xml': `<settings>
      <mirrors><mirror><id>corp</id><mirrorOf>central</mirrorOf><url>{{registry}}/denied</url></mirror></mirrors>
      <servers><server><id>corp</id><username>ann</username><password>\${env.SECRET}</password></server></servers></settings>`,
    'pom.xml': `<project><repositories><repository><id>open</id><url>{{registry}}/maven</url></repository></repositories>
      <dependencies><dependency><groupId>a.b</groupId><artifactId>genie</artifactId></dependency></dependencies></project>`,
  });
  project.env.SECRET = 'hunter2';
  const findings = await project.checker().checkFiles(['.'], { skipsCompilers: true });
  expect(
    project.registry.requests.map(({ path, headers }) => [path.split('/')[0], headers.authorization]),
  ).toEqual([
    ['maven', undefined],
    ['denied', `Basic ${btoa('ann:hunter2')}`],
  ]);
  expect(findings.map(({ kind }) => kind)).toEqual(['unverified']);
  expect(JSON.stringify(findings)).not.toContain('hunter2');
});

test("Go's settings file is where each platform keeps it", () => {
  expect(goSettingsFile({}, '/home/ann', 'linux')).toBe('/home/ann/.config/go/env');
  expect(goSettingsFile({ XDG_CONFIG_HOME: '/etc/ann' }, '/home/ann', 'linux')).toBe('/etc/ann/go/env');
  expect(goSettingsFile({}, '/Users/ann', 'darwin')).toBe('/Users/ann/Library/Application Support/go/env');
  expect(goSettingsFile({ APPDATA: 'D:\\Data' }, 'C:\\Users\\ann', 'win32')).toBe('D:\\Data\\go\\env');
});

test.each([
  ['*.corp.invalid', 'git.corp.invalid/a/b', true],
  ['github.com/corp/, other', 'github.com/corp/a', true],
  ['github.com/corp', 'github.com/corporate/a', false],
  ['*/corp', 'github.com/a/corp', false],
  ['', 'github.com/corp/a', false],
])('GOPRIVATE=%s matches %s: %s', (globs, importPath, matches) => {
  expect(matchesPrefix(globs, importPath)).toBe(matches);
});
