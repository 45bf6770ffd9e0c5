// Runs the steps that make ignored output, once for each state.
import { log } from '../platform/log';
import type { ShellResult, ShellRun } from '../platform/process';
import { shortHash } from '../platform/text';
import { redactLine } from '../shell/secrets';
import { quote } from '../shell/words';
import { stampOfFiles, stampOfSurroundings } from './inputs';
import type { Replay } from './prepare';
import type { BuildStep } from './runnable';
import type { RunSetup } from './runners/runner';
import { watchAsNew } from './sandbox/read-watch';
import type { Sandbox } from './sandbox/sandbox';

const LONGEST_BUILD = 30 * 60_000;

/** How ignored build output is kept from bringing the fix to the base. */
export interface OutputPolicy {
  /** Not copied into the sandbox. */
  withheld: ReadonlySet<string>;
  builds: BuildStep[];
}

export interface BuildRequest {
  replay: Replay;
  sandbox: Sandbox;
  policy: OutputPolicy;
  setup: RunSetup;
  run(shown: string, run: ShellRun): Promise<ShellResult>;
  /** The watched files read so far. */
  read(): string[];
}

/** Returns the result of the first step that fails. */
async function runSteps(request: BuildRequest): Promise<ShellResult | undefined> {
  const { sandbox, policy, setup } = request;
  for (const { directory, line } of policy.builds) {
    const result = await request.run(redactLine(line), {
      script: `cd ./${quote(directory)} || exit\n${sandbox.relocation.text(line)}`,
      cwd: sandbox.root,
      env: setup.env,
      confinement: setup.confinement,
      deadline: LONGEST_BUILD,
    });
    if (result.exitCode !== 0) return result;
  }
  return undefined;
}

/** Gives the step that failed, or the watched files that a kept build once read. */
export async function buildState(request: BuildRequest): Promise<{ failure?: ShellResult; read?: string[] }> {
  const { replay, sandbox, policy, setup } = request;
  // A step that the user named may do more than make files, such as reset a database.
  if (policy.builds.length === 0 || !policy.builds.every(({ isFound }) => isFound))
    return { failure: await runSteps(request) };
  // An incremental build passes over whatever the change has not renewed.
  const inputs = [policy.builds, [...policy.withheld], replay.change.production, replay.snapshot.head];
  const written = replay.split.flatMap(({ path, side }) =>
    side === 'test' && setup.files.get(path)?.mode === '100644' ? path : [],
  );
  const rest = JSON.stringify([
    stampOfFiles(setup.files, new Set(written)),
    written,
    stampOfSurroundings(replay),
    inputs,
  ]);
  const keys = { withTests: shortHash(rest + stampOfFiles(setup.files)), withoutTests: shortHash(rest) };
  const read = sandbox.builds.restore(keys.withTests) ?? sandbox.builds.restore(keys.withoutTests);
  if (read) {
    log('replay', 'This state has been built before, so its output is put back.');
    return { read };
  }
  const useOfTests = watchAsNew(sandbox.root, written, setup.scratch);
  const keep = await sandbox.builds.watch();
  const failure = await runSteps(request);
  // A build that reads none of the change's tests outlasts an edit of them.
  if (failure) sandbox.builds.forget();
  else await keep(useOfTests().read.length > 0 ? keys.withTests : keys.withoutTests, request.read());
  return { failure };
}
