// Compares claims with the record. A claim that the record leaves in doubt is not contradicted.
import { changesProduction } from '../change/split';
import { reasonOf, type Assessment, type RecordedRun } from '../protocol/account';
import { counted } from '../protocol/wording';
import { statementsIn, type Statement } from './claim-wording';
import { holdsFor, type CodeState } from './code-state';
import { storedOtherRuns } from './other-runs';
import { CHECK_NAMES, listed, quoted } from './sentences';
import type { CheckService } from './service';

const STATES_COMPARED = 5;

/** A run is recent if no production code has changed since, though comments, tests or scratch scripts may have. */
export type AgedRun = RecordedRun & { isRecent: boolean };

function mayHaveRun(subject: Statement['subject'], { kind }: RecordedRun): boolean {
  if (kind === 'unknown') return true;
  if (subject === 'tests' || subject === 'proof') return false;
  return (
    kind === 'indirect' ||
    (kind === 'build' && subject === 'types') ||
    (kind === 'types' && subject === 'build')
  );
}

function factAboutPart({ scope, count = 0 }: Statement, { account }: Assessment): string | undefined {
  const { commands, arePicked, files, count: ran } = account.testRuns;
  const only = `only ${listed(commands.map(quoted))} ran after the last edit`;
  if (scope === 'suite' && arePicked && files && files.ran < files.all)
    return `${only}, which is ${files.ran} of ${counted(files.all, 'test file')}`;
  // Runners count subtests and groups in different ways, so only a large difference is a contradiction.
  return ran !== undefined && count > 2 * ran + 2 ? `${only}, with ${counted(ran, 'test')}` : undefined;
}

/** Returns a clause, such as "the type check failed on this code", or undefined. `runs` has the newest first. */
export function factAgainst(claim: Statement, assessment: Assessment, runs: AgedRun[]): string | undefined {
  const { subject, scope } = claim;
  const doubt = runs.find((run) => run.isRecent && mayHaveRun(subject, run));
  if (subject === 'proof') {
    const { guards = [], notRun = [], skipped = [] } = reasonOf(assessment, 'no-evidence') ?? {};
    if (doubt || guards.length === 0 || notRun.length + skipped.length > 0) return undefined;
    return `${listed(guards.map(({ name }) => quoted(name)))} passed without the change too`;
  }
  const name = `the ${CHECK_NAMES[subject]}`;
  const own = runs.filter(({ kind, isRecent }) => kind === subject && isRecent);
  const last = own[0] ?? runs.find(({ kind }) => kind === subject);
  if (doubt && doubt.at > (own[0]?.at ?? 0)) return undefined;
  if (!last) return `no run of ${name} has been recorded`;
  if (!last.isRecent) return `the code has changed since the last run of ${name} (${quoted(last.command)})`;
  // An agent often corrects a mistyped command, or narrows a run to what it then speaks of.
  const hasFailed =
    subject === 'tests' && scope !== 'some'
      ? last.passed === false
      : own.every(({ passed }) => passed === false);
  // One test may well pass in a run that fails.
  const isOfOneTest = subject === 'tests' && scope === 'one';
  if (hasFailed && last.isCurrent && !isOfOneTest)
    return `${name} failed on this code (${quoted(last.command)})`;
  if (subject !== 'tests' || doubt || own.some(({ isCurrent }) => !isCurrent)) return undefined;
  const [failing] = reasonOf(assessment, 'failing')?.tests ?? [];
  if (failing && scope === 'suite') return `${quoted(failing.name)} fails on this code`;
  return factAboutPart(claim, assessment);
}

/** One sentence for each claim of the message that the record contradicts. */
export function contradictionsIn(message: string, assessment: Assessment, runs: AgedRun[]): string[] {
  const quotes = new Map(
    statementsIn(message).map((claim) => [factAgainst(claim, assessment, runs), claim.quote]),
  );
  return [...quotes].flatMap(([fact, quote]) =>
    fact ? `The message says ${quoted(quote)}, but ${fact}.` : [],
  );
}

/** Every recorded run, by anyone, with the newest first. A script may be what an agent calls its tests. */
export async function agedRuns(service: CheckService, now: CodeState, base: string): Promise<AgedRun[]> {
  const store = service.newStore();
  const checks = service.ledger.recentChecks();
  const ofChecks = checks.map(({ kind = 'tests', command, passed, at, code, snapshot: { commit } }) => {
    return { kind: kind === 'tests' ? kind : ('unknown' as const), command, passed, at, code, commit };
  });
  const runs = [...storedOtherRuns(service.ledger), ...ofChecks].sort((a, b) => b.at - a.at);
  const scripts = checks.flatMap((check) => check.scripts ?? []);
  const trees = await Promise.all([store.files(base), store.files(now.snapshot.commit)]);
  const lasts = (file: string): boolean => !scripts.includes(file) && trees.some((tree) => tree.has(file));
  const recent = new Set([now.code, ...(now.alike ?? [])]);
  for (const [code, commit] of [...new Map(runs.map((run) => [run.code, run.commit]))].slice(
    0,
    STATES_COMPARED,
  )) {
    if (recent.has(code) || !(await store.resolve(commit))) continue;
    const { files } = await service.accounts.changeBetween(store, commit, now.snapshot.commit);
    if (!files.some((file) => changesProduction(file) && lasts(file.path))) recent.add(code);
  }
  return runs.map((run) => ({ ...run, isCurrent: holdsFor(run, now), isRecent: recent.has(run.code) }));
}
