// Small wrong versions of backed lines that no test notices.
import { filesOf, mutated } from '../../change/variants';
import type { TextEdit } from '../../change/edits';
import { functionAround, shownName } from '../../change/source/functions';
import { observe } from '../../lab/observe';
import { nearestTests } from '../../lab/order';
import type { TestRun } from '../../lab/results';
import { log } from '../../platform/log';
import type { FileSet } from '../../project/store';
import type { Finding } from '../../protocol/findings';
import { findingAt } from '../findings';
import { mutationsIn, replacing, type Mutation } from './mutations';
import { MOST_FINDINGS, REAL_SEARCH, type SearchSession } from './session';
import { targetsIn, type SearchTarget } from './targets';
import { callOf, JUDGE, quoted, told } from './wording';

const MOST_MUTANTS = 12;
const ROUNDS_A_SURVIVOR = 3;

async function mutationsToTry(session: SearchSession): Promise<Mutation[]> {
  const mutations: Mutation[] = [];
  for (const hunk of session.hunks) {
    const examined = session.examined(hunk);
    const source = examined?.state === 'backed' ? await session.sourceOf(hunk.file) : undefined;
    const isRun = (at: number): boolean =>
      !examined?.unreached.some(({ line, endLine }) => line <= at && at <= endLine);
    if (source) mutations.push(...mutationsIn(source, hunk, isRun));
  }
  return mutations
    .sort((a, b) => Number(a.needsWitness ?? false) - Number(b.needsWitness ?? false) || a.rank - b.rank)
    .slice(0, MOST_MUTANTS);
}

/** All the tests that reach a mutant. Where those are slow, the nearest go first. */
function groupsFor(session: SearchSession, { hunk }: Mutation): TestRun[][] {
  const all = session.testsReaching(hunk);
  const [nearest] = nearestTests(all, [hunk.file], session.replay);
  return nearest && session.costOf(all) > 2 * session.costOf(nearest) ? [nearest, all] : [all];
}

/** Nothing when the time runs out, or the version does not compile. */
async function passesWith(
  session: SearchSession,
  files: FileSet,
  tests: TestRun[],
): Promise<boolean | undefined> {
  const run = await session.budget.run('Trying small wrong versions of the change', files, {
    only: tests.length < session.tests.length ? tests : undefined,
    mayBeWarm: true,
    // A mutant may loop for ever, and then it has not survived.
    deadline: Math.min(session.replay.lab.deadline, 1000 + 2 * session.costOf(tests)),
  });
  if (!run || run.loadErrors.length > 0) return undefined;
  return run.exitCode === 0 && [...observe(tests, run).values()].every(({ outcome }) => outcome === 'passed');
}

const versionWith = (session: SearchSession, { hunk }: Mutation, edit: TextEdit): Promise<FileSet> =>
  filesOf(mutated(hunk.file, edit), session.replay.change);

/** Whether the tests meet the case that a mutant gets wrong. A survivor then has mostly taken another way to the same result. */
async function isMetByTests(session: SearchSession, mutation: Mutation): Promise<boolean> {
  const { hunk, wrongCase } = mutation;
  if (!wrongCase) return false;
  const { condition, unlike } = wrongCase;
  const text = condition.source.rules.crashWhereUnlike(`(${condition.text})`, `(${unlike})`);
  const files = await versionWith(session, mutation, replacing(condition, text));
  return (await passesWith(session, files, session.testsReaching(hunk))) === false;
}

const targetsFor = ({ hunk, node }: Mutation): SearchTarget[] =>
  targetsIn(node.source, [{ ...hunk, line: node.span.line }], [])
    .sort((a, b) => a.distance - b.distance)
    .slice(0, 2);

export async function findSurvivors(session: SearchSession): Promise<Finding[]> {
  const findings: Finding[] = [];
  let duration = 0;
  for (const mutation of await mutationsToTry(session)) {
    const { hunk, node, edit } = mutation;
    const isOnLine = ({ file, line }: Finding): boolean => file === hunk.file && line === node.span.line;
    const [first = [], rest] = groupsFor(session, mutation);
    const fits = session.hasTimeFor(
      rest ? session.costOf(first) + session.costOf(rest) : duration || session.costOf(first),
    );
    const targets = targetsFor(mutation);
    const mayBeShown = !mutation.needsWitness || (session.hasTimeForWitness && targets.length > 0);
    if (findings.length >= MOST_FINDINGS || findings.some(isOnLine) || !fits || !mayBeShown) continue;
    const files = await versionWith(session, mutation, edit);
    const started = performance.now();
    const survives =
      (await passesWith(session, files, first)) && (!rest || (await passesWith(session, files, rest)));
    duration = performance.now() - started;
    log(
      'search',
      `${hunk.file}:${node.span.line} with ${quoted(mutation.becomes)} ${survives ? 'survives' : 'is not seen to survive'}.`,
    );
    // Telling whether it differs from the candidate at all comes before trying another.
    const finding = survives ? await findingFor(session, mutation, files, targets) : undefined;
    if (finding) findings.push(finding);
  }
  return findings;
}

async function findingFor(
  session: SearchSession,
  mutation: Mutation,
  files: FileSet,
  targets: SearchTarget[],
): Promise<Finding | undefined> {
  const { hunk, node, becomes } = mutation;
  const needsWitness = mutation.needsWitness === true || (await isMetByTests(session, mutation));
  const mayCompare = targets.length > 0 && session.hasTimeForWitness;
  const [searches = [], [separated] = []] = mayCompare
    ? await session.compare(
        targets.map((each) => ({ ...each, hunks: [hunk] })),
        files,
        node.tokens,
        ROUNDS_A_SURVIVOR,
      )
    : [];
  // Many inputs that can't tell it from the candidate suggest that none can.
  if (!searches.some(({ witness }) => witness) && searches.some(({ agreed }) => agreed >= 3 * REAL_SEARCH))
    return undefined;
  const { witness, test } = separated ?? {};
  if (needsWitness && !witness) return undefined;
  const advice = witness
    ? `${callOf(witness)} ${told(witness, witness.result, 'present')}, and ${told(witness, witness.before, 'conditional')}.${test ? ` ${JUDGE}` : ''}`
    : 'Add a test that tells the two apart.';
  const holder = functionAround(node);
  const message = session.replay.redact(
    `The tests still pass when ${quoted(node.text)} becomes ${quoted(becomes)}. ${advice}`,
  );
  return {
    ...findingAt('surviving-mutant', node, holder ? shownName(holder) : hunk.file, message),
    test,
  };
}
