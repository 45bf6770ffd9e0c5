// What follows an examination: a witness for what no test backs, and mutants of what some test does.
import { log } from '../../platform/log';
import { availableProtection } from '../../platform/barrier';
import type { FileSet } from '../../project/store';
import type { Finding, OfferedTest } from '../../protocol/findings';
import type { ReplayReport } from '../../protocol/replay';
import type { ExaminedHunk, SearchSummary } from '../../protocol/review';
import { observe, type TestRun } from '../../replay/follow-up';
import { Budget } from '../budget';
import type { ReviewContext } from '../context';
import { findingAt, findingOnLines } from '../findings';
import type { Hunk } from '../hunks/hunks';
import { mutantWithout } from '../hunks/mutants';
import { changesBetween, rowsOf, tokensOf } from '../hunks/rows';
import { functionAround, shownName } from '../source/functions';
import type { Node, ParsedFile } from '../source/tree';
import { mutationsIn, type Mutation } from './mutations';
import { filesNaming, offerTests } from './offer';
import { targetsIn, type SearchTarget } from './targets';
import type { CallResult } from './values';
import { keepsParameters, WitnessSearch, type TargetSearch, type Witness } from './witness';

/** Milliseconds, or the check's own time if that is more. No further round or mutant starts after it. */
const USUAL_TIME = 5000;
const ASKED_TIME = 60_000;
const MOST_TARGETS = 8;
const MOST_FINDINGS = 3;
const MOST_MUTANTS = 12;
/** With fewer inputs that agree, the search says nothing. */
const REAL_SEARCH = 100;
const LONGEST_QUOTE = 120;
const JUDGE = 'The offered test pins what the code does now, and someone must judge whether that is right.';

interface ConfirmedWitness {
  witness: Witness;
  test?: OfferedTest;
}

function quoted(code: string): string {
  const line = code.replace(/\s*\n\s*/g, ' ');
  return `\`${line.length > LONGEST_QUOTE ? `${line.slice(0, LONGEST_QUOTE)}…` : line}\``;
}

const told = ({ target }: Witness, result: CallResult, [gives, throws]: string[]): string =>
  'value' in result ? `${gives} ${quoted(target.rules.spell(result.value))}` : `${throws} ${result.error}`;
const callOf = ({ target, input }: Witness): string => quoted(target.rules.spellCall(target.fn, input));

class ChangeSearch {
  readonly findings: Finding[] = [];
  private readonly started = performance.now();
  private readonly allowed: number;
  readonly budget: Budget;
  private readonly tests: TestRun[];

  constructor(
    private readonly report: ReplayReport,
    private readonly replay: ReviewContext,
    private readonly hunks: Hunk[],
    isAsked: boolean,
  ) {
    this.allowed = Math.max(isAsked ? ASKED_TIME : USUAL_TIME, replay.control?.duration ?? 0);
    // A round that has begun, and the confirmation of what it found, are finished. This only ends a run that hangs.
    this.budget = new Budget(replay, this.allowed + 2 * replay.deadline);
    this.tests = [...(replay.control?.tests.values() ?? [])].filter(({ outcome }) => outcome === 'passed');
  }

  private hasTimeFor = (duration: number): boolean =>
    performance.now() - this.started + duration <= this.allowed;

  private examined(hunk: Hunk): ExaminedHunk | undefined {
    return this.report.examination?.hunks.find(
      ({ file, line, kind }) => file === hunk.file && line === hunk.line && kind === hunk.kind,
    );
  }

  private testsReaching(hunk: Hunk): TestRun[] {
    const keys = new Set(this.examined(hunk)?.reachedBy);
    return keys.size > 0 ? this.tests.filter(({ key }) => keys.has(this.replay.redact(key))) : this.tests;
  }

  private async sourceOf(file: string): Promise<ParsedFile | undefined> {
    return this.replay.parser.parse(file, await this.replay.change.candidate.read(file));
  }

  /** Searches these targets against another version, and replays a test for each change that has a witness. */
  private async compare(
    targets: SearchTarget[],
    files: FileSet,
    changed: Node[],
  ): Promise<[TargetSearch[], ConfirmedWitness[]]> {
    const tests = [
      ...new Set(targets.flatMap(({ hunks }) => hunks.flatMap((hunk) => this.testsReaching(hunk)))),
    ];
    const loaders = new Set<TestRun>();
    for (const target of targets) {
      const reaching = target.hunks.flatMap((hunk) => this.testsReaching(hunk));
      const naming = reaching.length < this.tests.length ? [] : await filesNaming(this.replay, target);
      const loader = reaching.find(({ file }) => naming.includes(file)) ?? reaching[0];
      if (loader) loaders.add(loader);
    }
    // The offered test's two runs take about as long as a round.
    const hasTimeFor = (duration: number): boolean => this.hasTimeFor(2 * duration);
    const search = new WitnessSearch(this.replay, this.budget, {
      targets,
      files,
      changed,
      tests,
      loaders: [...loaders],
      hasTimeFor,
    });
    const searches = await search.run();
    const chosen: TargetSearch[] = [];
    for (const each of searches.filter(({ witness }) => witness))
      if (
        chosen.length < MOST_FINDINGS &&
        !each.target.hunks.every((hunk) => chosen.some(({ target }) => target.hunks.includes(hunk)))
      )
        chosen.push(each);
    const witnesses = chosen.flatMap(({ witness }) => witness ?? []);
    const offers = await offerTests(this.replay, this.budget, witnesses, { files, tests });
    if (witnesses.some((each) => !offers.has(each) && !each.isRepeated)) await search.repeat();
    const confirmed = witnesses.flatMap((witness, at) => {
      const test = offers.get(witness);
      return test || chosen[at]?.witness?.isRepeated ? { witness, test } : [];
    });
    return [searches, confirmed];
  }

  /** Gives the number of inputs that agreed, where the search has covered the whole change and found no witness. */
  async findWitnesses(): Promise<number | undefined> {
    const { replay } = this;
    const subjects = this.hunks.filter((hunk) => this.examined(hunk));
    const backed = subjects.filter((hunk) => this.examined(hunk)?.state === 'backed');
    const open = subjects.filter(
      (hunk) => /^un(proven|reached)$/.test(this.examined(hunk)?.state ?? '') && !hunk.passesErrorOn,
    );
    const [found, changed]: [SearchTarget[], Node[]] = [[], []];
    for (const file of new Set(open.filter(({ rules }) => rules?.witness).map((hunk) => hunk.file))) {
      const [base, source] = [
        await replay.parser.parse(file, await replay.change.base.read(file)),
        await this.sourceOf(file),
      ];
      if (!base || !source) continue;
      const own = open.filter((hunk) => hunk.file === file);
      found.push(
        ...targetsIn(source, own, backed).filter(
          ({ fn }) => !own.some((hunk) => hunk.kind === 'new-function' && hunk.fn?.key === fn.key),
        ),
      );
      changed.push(
        ...changesBetween(rowsOf(base, []), rowsOf(source, [])).flatMap(({ removed, added }) =>
          tokensOf([...removed, ...added]),
        ),
      );
    }
    const targets = found.sort((a, b) => a.distance - b.distance).slice(0, MOST_TARGETS);
    if (targets.length === 0) return undefined;

    const [searches, confirmed] = await this.compare(targets, replay.change.base.files, changed);
    for (const { witness, test } of confirmed) {
      const { target, before, result } = witness;
      const { source, span } = target.fn.node;
      const { line } =
        target.hunks.find((hunk) => span.line <= hunk.line && hunk.line <= span.endLine) ??
        target.hunks[0] ??
        span;
      const facts = `${callOf(witness)} ${told(witness, before, ['gave', 'threw'])} and now ${told(witness, result, ['gives', 'throws'])}, and no test notices.`;
      const about = {
        file: source.file,
        name: shownName(target.fn),
        message: replay.redact(test ? `${facts} ${JUDGE}` : facts),
      };
      const isForCallers =
        target.rules.accessOf(target.fn) === 'public' &&
        (await keepsParameters(replay, target)) &&
        (await filesNaming(replay, target)).length > 0;
      const breaksCallers = witness.isTyped && 'value' in before && isForCallers;
      this.findings.push({
        ...findingOnLines('untested-behaviour', about, { line, endLine: line }, source.text),
        test,
        breaksCallers,
      });
    }
    const real = searches.filter(({ agreed }) => agreed >= REAL_SEARCH);
    const isCovered = (hunk: Hunk): boolean =>
      this.examined(hunk)?.state === 'unproven' &&
      this.examined(hunk)?.unreached.length === 0 &&
      real.some(({ target }) => target.hunks.includes(hunk));
    const isClean = !searches.some(({ witness }) => witness) && subjects.every(isCovered);
    return isClean ? real.reduce((sum, { agreed }) => sum + agreed, 0) : undefined;
  }

  async findSurvivors(): Promise<void> {
    const mutations: Mutation[] = [];
    for (const hunk of this.hunks) {
      const examined = this.examined(hunk);
      const source = examined?.state === 'backed' ? await this.sourceOf(hunk.file) : undefined;
      const isRun = (at: number): boolean =>
        !examined?.unreached.some(({ line, endLine }) => line <= at && at <= endLine);
      if (source) mutations.push(...mutationsIn(source, hunk, isRun));
    }
    const survivors: [Mutation, FileSet][] = [];
    let duration = 0;
    for (const mutation of mutations.sort((a, b) => a.rank - b.rank).slice(0, MOST_MUTANTS)) {
      const { hunk, node, edit } = mutation;
      if (survivors.length >= MOST_FINDINGS || !this.hasTimeFor(duration)) break;
      if (
        survivors.some(([other]) => other.hunk.file === hunk.file && other.node.span.line === node.span.line)
      )
        continue;
      const files = await mutantWithout([{ file: hunk.file, edits: [edit] }], this.replay.change);
      const tests = this.testsReaching(hunk);
      // A mutant may loop for ever, and then it has not survived.
      const deadline = Math.min(this.replay.deadline, 2000 + 2 * (this.replay.control?.duration ?? 0));
      const only = tests.length < this.tests.length ? tests : undefined;
      const run = await this.budget.run('Trying small wrong versions of the change', files, {
        only,
        isolated: true,
        deadline,
      });
      duration = run?.duration ?? Infinity;
      const survives =
        run?.exitCode === 0 && [...observe(tests, run).values()].every(({ outcome }) => outcome === 'passed');
      log(
        'search',
        `${hunk.file}:${node.span.line} with ${quoted(mutation.becomes)} ${survives ? 'survives' : 'is noticed'}.`,
      );
      if (survives) survivors.push([mutation, files]);
    }
    for (const [mutation, files] of survivors) await this.reportSurvivor(mutation, files, duration);
  }

  private async reportSurvivor(
    { hunk, node, becomes }: Mutation,
    files: FileSet,
    duration: number,
  ): Promise<void> {
    const place = { ...hunk, line: node.span.line };
    const targets = targetsIn(node.source, [place], [])
      .sort((a, b) => a.distance - b.distance)
      .slice(0, 2);
    const mayCompare = targets.length > 0 && this.hasTimeFor(5 * duration);
    const [searches = [], [separated] = []] = mayCompare
      ? await this.compare(
          targets.map((each) => ({ ...each, hunks: [hunk] })),
          files,
          node.tokens,
        )
      : [];
    // Many inputs that can't tell it from the candidate suggest that none can.
    if (!searches.some(({ witness }) => witness) && searches.some(({ agreed }) => agreed >= 3 * REAL_SEARCH))
      return;
    const { witness, test } = separated ?? {};
    const advice = witness
      ? `${callOf(witness)} ${told(witness, witness.result, ['gives', 'throws'])}, and ${told(witness, witness.before, ['would give', 'would throw'])}.${test ? ` ${JUDGE}` : ''}`
      : 'Add a test that tells the two apart.';
    const holder = functionAround(node);
    const message = this.replay.redact(
      `The tests still pass when ${quoted(node.text)} becomes ${quoted(becomes)}. ${advice}`,
    );
    this.findings.push({
      ...findingAt('surviving-mutant', node, holder ? shownName(holder) : hunk.file, message),
      test,
    });
  }
}

/** Made-up inputs and wrong versions run behind the barrier. Where there is none, they run only when asked for. */
export async function searchChange(
  report: ReplayReport,
  replay: ReviewContext,
  hunks: Hunk[],
  isAsked = false,
): Promise<{ findings: Finding[]; summary: SearchSummary }> {
  const hasWork = report.examination?.hunks.some(({ state }) => state !== 'unexamined');
  if (!hasWork || !(isAsked || (await availableProtection(replay.env)).canIsolate)) {
    if (hasWork)
      log('search', 'No search is made unasked, since no barrier here can deny writes and the network.');
    return { findings: [], summary: { spent: 0, runs: 0 } };
  }
  const search = new ChangeSearch(report, replay, hunks, isAsked);
  const agreed = await search.findWitnesses();
  await search.findSurvivors();
  const { spent, runs } = search.budget.usage;
  return { findings: search.findings, summary: { agreed, spent, runs } };
}
