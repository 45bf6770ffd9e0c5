import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { readText } from '../../../platform/files';
import { foldersAbove, relativeInside } from '../../../platform/paths';
import type { RunSetup } from '../../../lab/runners/runner';
import { isEnvironment } from './layout';

/** Each manager uses the environment as it finds it. */
const INSTALL_NOTHING = {
  UV_NO_SYNC: '1',
  UV_OFFLINE: '1',
  UV_PYTHON_DOWNLOADS: 'never',
  POETRY_VIRTUALENVS_CREATE: 'false',
  TOX_SKIP_PKG_INSTALL: 'true',
  TOX_SKIP_ENV_INSTALL: 'true',
  PIXI_NO_INSTALL: 'true',
  PIXI_FROZEN: 'true',
  PDM_CHECK_UPDATE: 'false',
};

/** A manager takes a second or more to answer. That it has no environment holds for one replay, as the user may make one. */
const found = new Map<string, string>();
const replaysWithout = new WeakSet<object>();

export function usesPoetry(folder: string): boolean {
  return (
    existsSync(path.join(folder, 'poetry.lock')) ||
    /^\[tool\.poetry\b/m.test(readText(path.join(folder, 'pyproject.toml')) ?? '')
  );
}

function environmentQuery(folder: string): string[] | undefined {
  if (usesPoetry(folder)) return ['poetry', 'env', 'info', '--path'];
  return existsSync(path.join(folder, 'Pipfile')) ? ['pipenv', '--venv'] : undefined;
}

/** Poetry and Pipenv name an environment after the project's path, so in the sandbox they would not find the user's. */
async function managedEnvironment(folder: string, env: NodeJS.ProcessEnv): Promise<string | undefined> {
  const [program, ...args] = environmentQuery(folder) ?? [];
  if (!program || isEnvironment(path.join(folder, '.venv'))) return undefined;
  const known = found.get(folder);
  if (known && isEnvironment(known)) return known;
  const answer = await promisify(execFile)(program, args, {
    cwd: folder,
    env: { ...env, PWD: folder, PYTHONDONTWRITEBYTECODE: '1' },
    timeout: 120_000,
  }).catch(() => undefined);
  const environment = answer?.stdout.trim();
  if (!environment || !isEnvironment(environment)) return undefined;
  found.set(folder, environment);
  return environment;
}

export async function settleManagers(run: RunSetup): Promise<void> {
  const { env, root, projectRoot, invocations, replayKey } = run;
  const start = relativeInside(root, invocations[0]?.directory ?? root) ?? '';
  for (const folder of env.VIRTUAL_ENV || replaysWithout.has(replayKey) ? [] : foldersAbove(`${start}/.`)) {
    const environment = await managedEnvironment(path.join(projectRoot, folder), env);
    if (!environment) continue;
    env.VIRTUAL_ENV = environment;
    break;
  }
  if (!env.VIRTUAL_ENV) replaysWithout.add(replayKey);
  Object.assign(env, INSTALL_NOTHING);
  // uv does not start without a cache that it can write to.
  if (run.confinement?.barrier.hasMounts === false) env.UV_CACHE_DIR = run.confinement.keepCache('uv');
}
