import { keptPartOf } from '../shell/probe-variables';
import type { Relocation } from './sandbox/relocation';

/** These would tie a run to the user's repository, terminal, debugger or CI job, or to a run that we are part of. */
const LEFT_OUT =
  /^(GIT_(DIR|WORK_TREE|INDEX_FILE|PREFIX|COMMON_DIR|OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES)|GITHUB_(OUTPUT|ENV|PATH|STEP_SUMMARY)|PROBATIVE_\w+|ELECTRON_RUN_AS_NODE|VSCODE_INSPECTOR_OPTIONS|NODE_TEST_CONTEXT|NODE_V8_COVERAGE|NODE_CHANNEL_FD|BASH_ENV|OLDPWD|npm_config_local_prefix)$/;

/** The user's environment, with every path into the project led into the sandbox. */
export function sandboxEnvironment(env: NodeJS.ProcessEnv, relocation: Relocation): NodeJS.ProcessEnv {
  const kept = Object.entries(env).filter(([name, value]) => value !== undefined && !LEFT_OUT.test(name));
  return {
    ...Object.fromEntries(
      kept.map(([name, value = '']) => [name, name === 'HOME' ? value : relocation.text(value)]),
    ),
    PWD: relocation.to,
    // cmd.exe leaves the name of an empty variable standing.
    [keptPartOf('NODE_OPTIONS')]: ' ',
    // Tests and hooks can tell by this that they are being replayed.
    PROBATIVE_REPLAY: '1',
  };
}
