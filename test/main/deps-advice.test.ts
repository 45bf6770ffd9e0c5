import { existsSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { intendedMembers } from '../../server/deps/judge/near-names';
import { depsProject } from '../support/deps-project';
import { serve } from '../support/registry';

const findingsIn = async (files: Record<string, string>, listings: string[] = []) =>
  (await depsProject(files, listings)).checker().checkFiles();

test('a Python import is offered a module, and a requirement a distribution', async () => {
  const findings = await findingsIn({
    'a.py': 'from flask_sqlalchemi import SQLAlchemy\n',
    'b.py': 'import pillow\n',
    'c/requirements.txt': 'flask-sqlalchemi\n',
  });
  expect(findings.map(({ suggestions }) => suggestions?.[0])).toEqual([
    'flask_sqlalchemy',
    'PIL',
    'flask-sqlalchemy',
  ]);
});

test('`undeclared` is said once a name, and vouches for no stranger', async () => {
  const imports = "import 'lodash';\nimport 'harbor-helpers';\n";
  const findings = await findingsIn({ 'package.json': '{}', 'a.js': imports, 'b.js': imports }, [
    'npm lodash harbor-helpers',
  ]);
  expect(findings).toMatchObject([
    { kind: 'undeclared', file: 'a.js', message: expect.stringContaining('"lodash" exists') },
    { kind: 'undeclared', file: 'a.js', message: expect.stringContaining("may be a stranger's") },
  ]);
});

test('a 403 is put down to credentials only when some were sent', async () => {
  const files = { 'package.json': '{ "dependencies": { "blocked": "1" } }' };
  const token = { '~/.npmrc': 'registry={{registry}}/npm/\n{{host}}/npm/:_authToken=abc\n' };
  const [[without], [withToken]] = await Promise.all(
    [files, { ...files, ...token }].map((some) => findingsIn(some, ['npm blocked=forbidden'])),
  );
  expect(without.message).toContain('(403), as a proxy does');
  expect(withToken.message).toContain('check your credentials');
});

test("Go's proxy gets the login that .netrc has for it", async () => {
  const project = await depsProject({
    'go.mod': 'module harbor\n\nrequire tides.test/chart v1.0.0\n',
    '~/.netrc': 'machine other.test login a password b\nmachine 127.0.0.1 login pilot password tide\n',
  });
  await project.checker().checkFiles();
  expect(project.registry.requests[0].headers.authorization).toBe(`Basic ${btoa('pilot:tide')}`);
});

test('the deep look takes the changed lines, or every line when asked', async () => {
  const project = await depsProject({ 'a.js': "import './old';\n" });
  project.commit();
  project.write({ 'a.js': "import './old';\nimport './new';\n" });
  const names = async (options = {}) =>
    (await project.checker().checkFiles(['.'], options)).map(({ name }) => name);
  expect(await names()).toEqual(['./new']);
  expect(await names({ everyLine: true })).toEqual(['./old', './new']);
});

test("the project's own TypeScript is run only when the workspace is trusted", async () => {
  const project = await depsProject({
    'package.json': '{ "dependencies": { "tidekit": "1" } }',
    'a.ts': "import * as kit from 'tidekit';\nkit.make().invented();\n",
    'node_modules/tidekit/package.json': '{ "name": "tidekit", "version": "1.0.0" }',
    'node_modules/tidekit/index.js': 'exports.make = () => ({ real() {} });',
    'node_modules/tidekit/index.d.ts': 'export declare function make(): { real(): void };',
    'node_modules/typescript/package.json': '{ "name": "typescript", "version": "5.9.0" }',
    'node_modules/typescript/lib/typescript.js':
      "require('fs').writeFileSync(__dirname + '/../../../ran', ''); throw new Error('broken');",
  });
  const names = async (trusted: boolean) =>
    (await project.checker({ trusted }).checkFiles()).map(({ name }) => name);
  const hasRun = () => existsSync(path.join(project.root, 'ran'));
  expect([await names(false), hasRun()]).toEqual([['invented'], false]);
  expect([await names(true), hasRun()]).toEqual([[], true]);
});

test('a registry that is not among the only ones allowed is not asked', async () => {
  const project = await depsProject({ 'package.json': '{ "dependencies": { "tide-oracle": "1" } }' });
  const findings = await project.checker({ onlyRegistries: [`${project.registry.url}/pypi/`] }).checkFiles();
  expect([findings.map(({ kind }) => kind), project.registry.requests]).toEqual([['unverified'], []]);
});

test('an edited line is judged through the old lines and the neighbours that it rests on', async () => {
  const old = "import { kit } from './kit';\nconst made = kit.make();\nconst unused = 1;\n";
  const project = await depsProject({
    'package.json': '{ "dependencies": { "tidekit": "1" } }',
    'a.ts': old,
    'kit.ts': "export * as kit from 'tidekit';\n",
    'node_modules/tidekit/package.json': '{ "name": "tidekit", "version": "1.0.0" }',
    'node_modules/tidekit/index.js': 'exports.make = () => ({ real() {} });',
    'node_modules/tidekit/index.d.ts':
      'export declare function make(): { real(): void } & PromiseLike<void>;',
  });
  project.commit();
  project.write({ 'a.ts': `${old}made.real();\nmade.invented();\n` });
  expect(await project.checker().checkFiles()).toMatchObject([{ name: 'invented', line: 5 }]);
});

test.each([
  ['timout', 'timeout', ['timeout']],
  ['baseUrl', 'baseURL', ['baseURL']],
  ['descending', 'ascending', []],
  ['setHeader', 'getHeader', []],
  ['maxLength', 'minLength', []],
  ['readInt8', 'readUInt8', []],
])('for the member %s, where %s is real, the fixes are %j', (typed, real, fixes) => {
  expect(intendedMembers(typed, [real])).toEqual(fixes);
});

test('a package that an installed one requires is no lookalike', async () => {
  const lookalikes = async (dependencies: object) => {
    const files = {
      'package.json': '{ "dependencies": { "expresss": "*", "tidekit": "*" } }',
      'node_modules/tidekit/package.json': JSON.stringify({ name: 'tidekit', dependencies }),
    };
    return (await findingsIn(files, ['npm expresss tidekit'])).map(({ kind }) => kind);
  };
  expect([await lookalikes({}), await lookalikes({ expresss: '*' })]).toEqual([['lookalike'], []]);
});

const TIDEKIT = {
  'package.json': '{ "dependencies": { "tidekit": "1.2.3" } }',
  'node_modules/tidekit/package.json': JSON.stringify({
    name: 'tidekit',
    version: '1.2.3',
    exports: { '.': './index.js', './server': './server.js' },
  }),
  'node_modules/tidekit/index.js': 'export const draw = 1;\n',
  'node_modules/tidekit/index.d.ts': 'export declare const draw: 1;\n',
  'node_modules/tidekit/server.js': 'export const render = 1;\nexport class Stream {}\n',
};

test('a real export from the wrong module of an npm package is traced to the right one', async () => {
  const findings = await findingsIn({
    ...TIDEKIT,
    'a.js': "import { render } from 'tidekit';\n",
    'b.ts': "import { Stream } from 'tidekit';\n",
  });
  expect(findings.map(({ message }) => message)).toEqual([
    'The installed tidekit 1.2.3 has no export "render". "render" exists in "tidekit/server".',
    'The installed tidekit 1.2.3 has no export "Stream". "Stream" exists in "tidekit/server".',
  ]);
});

test('an error that an edited line had before is left out, and a second use of the name is not', async () => {
  const header = "import * as kit from 'tidekit';\n";
  const project = await depsProject({ ...TIDEKIT, 'a.ts': `${header}export const a = kit.Gone;\n` });
  project.commit();
  project.write({ 'a.ts': `${header}export const b = kit.Gone;\n` });
  expect(await project.checker().checkFiles()).toEqual([]);
  project.write({ 'a.ts': `${header}export const b = kit.Gone;\nexport const c = kit.Gone;\n` });
  expect(await project.checker().checkFiles()).toMatchObject([{ name: 'Gone', line: 3 }]);
});

test.for([
  [
    'Maven',
    'pom.xml',
    '<project><dependencies><dependency><groupId>tides</groupId><artifactId>chart</artifactId></dependency></dependencies></project>',
  ],
  ['Gradle', 'build.gradle', "dependencies { api 'tides:chart:1.0' }"],
])("%s's proxy is used", async ([tool, manifest, text]) => {
  const seen: (string | undefined)[] = [];
  const proxy = new URL(
    await serve((request, response) => seen.push(request.url) && response.writeHead(404).end()),
  );
  const project = await depsProject({ [manifest]: text });
  const maven = `<proxies><proxy><host>127.0.0.1</host><port>${proxy.port}</port></proxy></proxies>`;
  const mirror =
    '<mirrors><mirror><id>a</id><url>{{registry}}/maven</url><mirrorOf>*</mirrorOf></mirror></mirrors>';
  project.write({
    '~/.m2/settings.xml': `<settings>${mirror}${tool === 'Maven' ? maven : ''}</settings>`,
    '~/.gradle/gradle.properties': `systemProp.http.proxyHost=127.0.0.1\nsystemProp.http.proxyPort=${proxy.port}\n`,
  });
  await project.checker().checkFiles();
  expect(seen[0]).toBe(`${project.registry.url}/maven/tides/chart/maven-metadata.xml`);
});
