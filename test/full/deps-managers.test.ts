// Real package managers say which registry applies, and a private name goes only there.
import { exec, execSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { expect, test, type TestContext } from 'vitest';
import { prependToPath } from '../../server/platform/programs';
import { depsProject } from '../support/deps-project';
import { needs } from '../support/toolchain';

async function projectWith(context: TestContext, files: Record<string, string>) {
  needs(context, 'test -x "$PACKAGE_MANAGERS/pnpm"');
  const source = { 'a.js': 'import "@corp/real";\nimport "@corp/ghost";\n' };
  const project = await depsProject({ 'package.json': '{}', ...source, ...files }, [
    'private-npm @corp/real',
  ]);
  prependToPath(project.env, process.env.PACKAGE_MANAGERS ?? '');
  return project;
}

async function outcomeIn(project: Awaited<ReturnType<typeof projectWith>>) {
  const findings = await project.checker().checkFiles(['a.js']);
  const requests = project.registry.requests.map(({ path, headers }) => `${path} ${headers.authorization}`);
  return { kinds: findings.map(({ kind }) => kind), requests: requests.sort() };
}

const ASKED_PRIVATELY = {
  kinds: ['undeclared', 'missing-package'],
  requests: ['private/npm/@corp/ghost Bearer abc', 'private/npm/@corp/real Bearer abc'],
};
const YARN_SCOPE =
  'npmScopes:\n  corp:\n    npmRegistryServer: "{{registry}}/private/npm"\n    npmAuthToken: abc\n';

test("pnpm is asked, and the project's pnpmfile does not run", async (context) => {
  const project = await projectWith(context, {
    'pnpm-lock.yaml': "lockfileVersion: '9.0'\n",
    '.pnpmfile.cjs': 'require("fs").writeFileSync("{{root}}/ran", "");\n',
  });
  for (const setting of ['@corp:registry {{registry}}/private/npm/', '{{host}}/private/npm/:_authToken abc'])
    execSync(project.fill(`pnpm config set ${setting}`), { cwd: project.home, env: project.env });
  expect(await outcomeIn(project)).toEqual(ASKED_PRIVATELY);
  expect(existsSync(path.join(project.root, 'ran'))).toBe(false);
});

test("Yarn is asked, and knows a scope in the user's own settings", async (context) => {
  const project = await projectWith(context, {
    'yarn.lock': '__metadata:\n  version: 8\n',
    '~/.yarnrc.yml': YARN_SCOPE,
  });
  expect(await outcomeIn(project)).toEqual(ASKED_PRIVATELY);
});

test("Yarn is not asked if it would load the project's plug-in, and the scope is then sent nowhere", async (context) => {
  const project = await projectWith(context, {
    '.yarnrc.yml': `${YARN_SCOPE}plugins:\n  - ./plugin.cjs\n`,
    'plugin.cjs': 'require("fs").writeFileSync("{{root}}/ran", "");\n',
  });
  expect(await outcomeIn(project)).toEqual({ kinds: ['unverified', 'unverified'], requests: [] });
  expect(existsSync(path.join(project.root, 'ran'))).toBe(false);
});

test('Bun and Probative ask the same registry', async (context) => {
  needs(context, 'bun --version');
  const project = await projectWith(context, {
    'bun.lock': '{}',
    '~/settings/.bunfig.toml':
      '[install.scopes]\ncorp = { url = "{{registry}}/private/npm/", token = "abc" }\n',
  });
  project.env.XDG_CONFIG_HOME = path.join(project.home, 'settings');
  expect(await outcomeIn(project)).toEqual(ASKED_PRIVATELY);
  project.registry.requests.length = 0;
  await promisify(exec)('bun info @corp/ghost', { cwd: project.root, env: project.env }).catch(
    () => undefined,
  );
  expect(project.registry.requests.map((request) => request.path)).toEqual(['private/npm/@corp/ghost']);
});
