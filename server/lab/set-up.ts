// What one run is started with: its environment, its selection, its probes and its script.
import type { FileSet } from '../project/store';
import { renderScript } from '../shell/render';
import { setupFor } from './collect';
import { sandboxEnvironment } from './environment';
import type { Replay } from './prepare';
import type { Instrument, TestRun } from './results';
import { relocatorFor } from './runnable';
import type { RunSetup } from './runners/runner';
import type { Sandbox } from './sandbox/sandbox';
import { servicesAt } from './services';
import type { Toolchain } from './toolchain';

interface Place {
  replay: Replay;
  sandbox: Sandbox;
  toolchain: Toolchain;
}

interface RunToSetUp extends Pick<RunSetup, 'scratch' | 'stage'> {
  files: FileSet;
  /** Those that earlier runs have shown. */
  testFiles: ReadonlySet<string>;
  only?: TestRun[];
  instrument?: Instrument;
  withoutFiles?: string[];
}

export async function setUpRun(
  { replay, sandbox, toolchain }: Place,
  { files, scratch, testFiles, only, stage = replay.stage, instrument, withoutFiles }: RunToSetUp,
): Promise<RunSetup> {
  const { root, relocation, protection } = sandbox;
  const selection = only?.every(({ runner }) => runner) ? only : undefined;
  const selectedFiles = new Set(selection?.map(({ file }) => file));
  const env = sandboxEnvironment(replay.env, relocation);
  const services = await servicesAt(replay.grants ?? [], replay.opensLoopback);
  const setup: RunSetup = {
    root,
    projectRoot: relocation.from,
    projectView: protection.projectView,
    confinement: protection.confine(scratch, env, services),
    scratch,
    env,
    invocations: replay.plan.invocations.map((call) => ({
      ...call,
      argv: call.argv.map(relocation.text),
      directory: relocation.text(call.directory),
    })),
    files,
    check: { line: replay.shownCheck, script: replay.scriptFile },
    only: selection,
    stage,
    otherFiles: selection && [...testFiles].filter((file) => !selectedFiles.has(file)),
    startedAt: Date.now(),
    replayKey: replay.request,
    signal: replay.request.signal,
  };
  if (withoutFiles) setup.confinement?.startWithout(withoutFiles);
  for (const language of toolchain.languages) await language.runtime?.prepare?.(setup);
  for (const runner of toolchain.runners) await runner.prepare?.(setupFor(runner, setup));
  await instrument?.prepare(setup);
  return setup;
}

export function scriptFor({ replay, sandbox, toolchain }: Place, setup: RunSetup): string {
  return renderScript(replay.plan, {
    relocate: relocatorFor(replay, sandbox.relocation, setup.scratch),
    argvOf: ({ runner: known, argv }) => {
      const runner = toolchain.runners.find((each) => each === known);
      return runner?.arguments?.(argv, setupFor(runner, setup)) ?? argv;
    },
  });
}
