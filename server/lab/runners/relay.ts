import { mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { namesIn, parseJson, readText } from '../../platform/files';
import { assetPath, toPosix } from '../../platform/paths';
import { prependToPath } from '../../platform/programs';
import { writeShim } from '../../platform/shims';
import { roleOf } from '../../shell/roles';
import { quote } from '../../shell/words';
import { END_OF_LOG, SKIPS_LINTS, type RelayPlan } from './probes/shared/relayed-tool';
import type { Runner, RunnerReport, RunSetup } from './runner';

/** One test run that the relay saw. */
export interface RelayLog {
  cwd: string;
  args: string[];
  lines: string[];
  hasEnded: boolean;
}

const relayFolder = ({ scratch }: RunSetup): string => path.join(scratch, 'relay');

/** Puts the probe `TOOL-relay` before a toolchain's programs on PATH, which reaches them inside make, just and scripts. */
function openRelay(run: RunSetup, tool: string, programs = [tool]): void {
  const folder = relayFolder(run);
  const start = [process.execPath, assetPath('probes', `${tool}-relay.cjs`), folder].map((file) =>
    quote(toPosix(file)),
  );
  const relay = path.join(folder, `${tool}-relay`);
  writeShim(
    relay,
    `PROBATIVE_NODE_OPTIONS=$NODE_OPTIONS NODE_OPTIONS= ELECTRON_RUN_AS_NODE=1 exec ${start.join(' ')} "$@"`,
  );
  const bin = path.join(folder, 'bin');
  for (const program of programs)
    writeShim(path.join(bin, program), `exec ${quote(toPosix(relay))} ${program} ${program} "$@"`);

  prependToPath(run.env, bin);

  // Another runner's tests may be the ones selected, and this one's results are then not read.
  const only = run.only?.length ? run.only.map(({ file, id = '' }) => ({ file, id })) : undefined;
  const plan: RelayPlan = { root: run.root, only };
  mkdirSync(path.join(folder, tool), { recursive: true });
  writeFileSync(path.join(folder, tool, 'plan.json'), JSON.stringify(plan));
}

/** A lint before the tests of a recipe would stop the base at the first new name, and no test would run. */
export function skipLintsOfSuite({ env, invocations }: RunSetup): void {
  if (invocations.some(({ argv }) => roleOf(argv) === 'suite')) env[SKIPS_LINTS] = '1';
}

function filesOf(run: RunSetup, tool: string, extension: string): string[] {
  const folder = path.join(relayFolder(run), tool);
  return namesIn(folder)
    .filter((name) => name.endsWith(extension))
    .sort()
    .map((name) => path.join(folder, name));
}

/** The reports of all the calls that a check made, as one. Nothing when it made none. */
export function joinReports(reports: RunnerReport[]): RunnerReport | undefined {
  if (reports.length === 0) return undefined;
  return {
    tests: reports.flatMap(({ tests }) => tests),
    loadErrors: reports.flatMap(({ loadErrors }) => loadErrors),
  };
}

export function relayLogs(run: RunSetup, tool: string): RelayLog[] {
  return filesOf(run, tool, '.log').flatMap((file) => {
    const [header, ...lines] = (readText(file) ?? '').split(/\r?\n/);
    const call = parseJson(header) as Pick<RelayLog, 'cwd' | 'args'> | undefined;
    const hasEnded = lines.at(-1) === END_OF_LOG;
    return call ? { ...call, lines: hasEnded ? lines.slice(0, -1) : lines, hasEnded } : [];
  });
}

/** The parts of a runner that the relay provides. The line may change PATH, so its own commands name the relay outright. */
export function relayed(
  tool: string,
  programs?: string[],
): Pick<Runner, 'prepare' | 'arguments' | 'isCompiling'> {
  return {
    prepare: (run) => openRelay(run, tool, programs),
    arguments: (argv, run) => [toPosix(path.join(relayFolder(run), `${tool}-relay`)), tool, ...argv],
    isCompiling: (_output, run) => filesOf(run, tool, '.compiling').length > 0,
  };
}
