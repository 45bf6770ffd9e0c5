import { existsSync } from 'node:fs';
import path from 'node:path';
import { pathVariableOf } from '../../platform/programs';
import type { EnvironmentSupport } from '../language';
import { environmentsIn, isEnvironment } from './replay/layout';

const programsOf = (folder: string): string =>
  path.join(folder, existsSync(path.join(folder, 'Scripts')) ? 'Scripts' : 'bin');

function deactivated(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const { VIRTUAL_ENV, ...rest } = env;
  const name = pathVariableOf(env);
  const folders = (env[name] ?? '')
    .split(path.delimiter)
    .filter((each) => !VIRTUAL_ENV || each !== programsOf(VIRTUAL_ENV));
  return { ...rest, [name]: folders.join(path.delimiter) };
}

function activated(env: NodeJS.ProcessEnv, folder: string): NodeJS.ProcessEnv {
  const [plain, name] = [deactivated(env), pathVariableOf(env)];
  return { ...plain, VIRTUAL_ENV: folder, [name]: programsOf(folder) + path.delimiter + plain[name] };
}

/** Virtual environments. */
export const environment: EnvironmentSupport = {
  after([program, script = ''], directory, env) {
    if (program === 'deactivate') return deactivated(env);
    const folder = path.resolve(directory, script, '../..');
    const activates = /^(source|\.)$/.test(program ?? '') && path.basename(script) === 'activate';
    return activates && isEnvironment(folder) ? activated(env, folder) : env;
  },

  ofProject(folders, env) {
    // Conda's own environment is active in every terminal, and so was not chosen.
    if (env.VIRTUAL_ENV || (env.CONDA_PREFIX && env.CONDA_DEFAULT_ENV !== 'base')) return env;
    const own = folders.flatMap((folder) =>
      environmentsIn(folder).filter((each) => path.dirname(each) === folder),
    );
    return own[0] ? activated(env, own[0]) : env;
  },
};
