import { exec } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { HALF_CHECK, HALF_VERDICTS, halfProject, verdictsOf } from '../support/half-project';
import { PROJECT_ROOT, runCli, scratchFolder, installingEnvironment } from '../support/scratch';

const run = (line: string, cwd: string, env = installingEnvironment()) => promisify(exec)(line, { cwd, env });

/** A git repository of this project's files as they are now, so that nothing is built or packed in the checkout. */
async function freshCopy() {
  const copy = path.join(scratchFolder(), 'probative');
  const { stdout } = await run('git ls-files -z --cached --others --exclude-standard', PROJECT_ROOT);
  for (const file of stdout
    .split('\0')
    .filter((name) => name && fs.existsSync(path.join(PROJECT_ROOT, name)))) {
    fs.cpSync(path.join(PROJECT_ROOT, file), path.join(copy, file));
  }
  await run('git init -q && git add -A && git commit -q -m copy', copy);
  return copy;
}

async function expectToWorkFrom(spec: string) {
  const { root, env, scratch, write } = await halfProject();
  await run(
    `npm install --prefix "${scratch}/installed" --prefer-offline --no-audit --no-fund "${spec}"`,
    scratch,
  );
  const probative = `"${path.join(scratch, 'installed/node_modules/.bin/probative')}"`;
  const replayed = await run(`${probative} replay --json -- "cd . && ${HALF_CHECK}"`, root, env);
  expect(verdictsOf(JSON.parse(replayed.stdout))).toEqual(HALF_VERDICTS);
  write({ 'src/read.mjs': "import { readJsonSync } from 'node:fs';\n" });
  await expect(run(`${probative} deps --offline`, root, env)).rejects.toMatchObject({
    code: 1,
    stdout: expect.stringContaining('readJsonSync'),
  });
}

test("the CLI works when installed from npm pack's tarball", async () => {
  const copy = await freshCopy();
  fs.symlinkSync(path.join(PROJECT_ROOT, 'node_modules'), path.join(copy, 'node_modules'), 'junction');
  const { stdout } = await run('npm pack --silent', copy);
  await expectToWorkFrom(path.join(copy, stdout.trim().split('\n').at(-1)!));
});

test('the CLI works when installed from a git URL', async () => {
  await expectToWorkFrom(`git+${pathToFileURL(await freshCopy()).href}`);
}, 900_000);

test('this project names no package that is missing', async () => {
  const { json } = await runCli(['deps', '--offline', '--json'], { cwd: PROJECT_ROOT });
  expect(
    json.findings.filter(
      ({ severity }: { severity: string }) => severity === 'error' || severity === 'warning',
    ),
  ).toEqual([]);
});
