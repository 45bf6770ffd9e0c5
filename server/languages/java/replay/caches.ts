// Behind a barrier without mounts, Java's tools need to be told where they may write.
import { homedir } from 'node:os';
import path from 'node:path';
import { shadowFolder } from '../../../platform/barrier/shadow';
import { statsOf } from '../../../platform/files';
import type { RunSetup } from '../../../lab/runners/runner';
import { addToVariable } from '../../../questions/coverage/tool';

/** The wrapper takes a lock beside each distribution, and the toolchain finder beside each JDK. */
const HOLDS_LOCKS = /^(wrapper(\/[^/]+){0,3}|jdks)$/;
const WRITTEN_BY_GRADLE = /^(caches|daemon|native|notifications|workers|\.tmp)$/;

export function useOwnFolders(run: Pick<RunSetup, 'env' | 'confinement'>): void {
  const { confinement, env } = run;
  if (!confinement || confinement.barrier.hasMounts) return;
  // A JVM takes neither its temporary folder nor the home folder from the environment.
  addToVariable(run, 'JAVA_TOOL_OPTIONS', `"-Djava.io.tmpdir=${env.TMPDIR}"`);

  const usual = env.GRADLE_USER_HOME ?? path.join(homedir(), '.gradle');
  env.GRADLE_USER_HOME = confinement.keepCache('gradle');
  shadowFolder(usual, env.GRADLE_USER_HOME, { opened: HOLDS_LOCKS, leftOut: WRITTEN_BY_GRADLE });
  if (statsOf(path.join(usual, 'caches', 'modules-2')))
    env.GRADLE_RO_DEP_CACHE ??= path.join(usual, 'caches');
}
