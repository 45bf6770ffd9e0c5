// Searches for inputs on which another version of the code gives other results than the candidate.
import { functionsIn, shownName } from '../../change/source/functions';
import type { Node } from '../../change/source/tree';
import type { TestRun } from '../../lab/results';
import { log } from '../../platform/log';
import type { FileSet } from '../../project/store';
import type { Budget } from '../../lab/budget';
import type { ReviewContext } from '../context';
import { probeCalls } from './calls';
import { declaredParameters, dictionaryOf, isRestricted, withOptional } from './dictionary';
import { differenceOf, isAccident } from './difference';
import { InputGenerator, type VariedInput } from './inputs';
import type { PinnedCall } from './rules';
import type { SearchTarget } from './targets';
import { sizeOfInput, type CallInput, type CallRecord, type CallResult, type SearchRecord } from './values';

/** One run records calls, two try the inputs on each version, and three confirm the offered test. */
export const RUNS_A_WITNESS = 6;
const INPUTS_A_ROUND = { forOne: 1500, forAll: 3000 };
const SHRUNK_A_ROUND = 300;
const MOST_SEEDS = 150;
/** Milliseconds of calls in one run, for all of its targets. */
const TIME_FOR_CALLS = { least: 100, most: 400 };
/** The time that a round and the offered test's two runs may take, in rounds. */
const ROUNDS_IN_HAND = 2.5;

export interface Witness extends Omit<PinnedCall, 'result'>, VariedInput {
  target: SearchTarget;
  result: CallResult;
  /** What the other version gives. */
  before: CallResult;
  /** Two runs of each version gave the same. */
  isRepeated: boolean;
}

/** What is known of one target. */
export interface TargetSearch {
  target: SearchTarget;
  witness?: Witness;
  /** The inputs on which both versions returned the same value. */
  agreed: number;
}

interface OpenSearch extends TargetSearch {
  module?: string;
  generator: InputGenerator;
  /** The seeds, and the inputs that took a new path through the code. */
  parents: VariedInput[];
  paths: Set<string>;
  isOver: boolean;
  /** Some input is left in another state, so equal results are no agreement. */
  leavesOtherState?: boolean;
}

/** Lowest for what a person would rather read: an input of the declared types, with values for results, and short. */
function rankOf({ input, isTyped, before, result }: Witness): number {
  return (
    2000 * Number(!isTyped) +
    700 * (Number(!('value' in before)) + Number(!('value' in result))) +
    2000 * Number('object' in result) +
    500 * Number('argument' in result) +
    sizeOfInput(input)
  );
}

export interface SearchRequest {
  targets: SearchTarget[];
  /** The other version. */
  files: FileSet;
  /** The tokens in which the two differ, on both sides. */
  changed: Node[];
  /** The tests that may call the targets. */
  tests: TestRun[];
  /** A few of them that load all the targets' files. */
  loaders: TestRun[];
  mostRounds: number;
  /** Milliseconds of the shortest run in a new process. */
  startUp(): number;
}

export class WitnessSearch {
  private searches: OpenSearch[] = [];

  constructor(
    private readonly replay: ReviewContext,
    private readonly budget: Budget,
    private readonly request: SearchRequest,
  ) {}

  async run(): Promise<TargetSearch[]> {
    const { targets, tests } = this.request;
    const startUp = this.request.startUp();
    // Slow tests are cut off, and the calls that they have made by then serve.
    const spare = this.budget.left - (RUNS_A_WITNESS + 1) * startUp;
    const records = await probeCalls(this.replay, this.budget, {
      files: this.replay.change.candidate.files,
      targets,
      tests,
      deadline: spare > 2 * startUp ? spare : undefined,
    });
    this.searches = targets.map((target, at) =>
      this.start(
        target,
        records.filter((record) => record.target === at),
      ),
    );
    for (
      let round = 0, duration = 0;
      round < this.request.mostRounds && this.searches.some(({ isOver }) => !isOver);
      round += 1
    ) {
      if (round > 0 && this.budget.left < ROUNDS_IN_HAND * duration) break;
      const started = performance.now();
      await this.round();
      duration = performance.now() - started;
    }
    for (const { target, witness, agreed, parents } of this.searches)
      log(
        'search',
        `${shownName(target.fn)}: ${parents.length} inputs to vary, ${agreed} agreed, ${witness ? 'a' : 'no'} witness.`,
      );
    return this.searches;
  }

  /** Runs the witnesses again, for those that no test confirms. */
  async repeat(): Promise<void> {
    await this.round(true);
  }

  private start(target: SearchTarget, records: SearchRecord[]): OpenSearch {
    const calls = records.filter((record) => 'seed' in record);
    const isSecret = (seed: CallInput): boolean =>
      this.replay.redact(JSON.stringify(seed)) !== JSON.stringify(seed);
    const distinct = [...new Map(calls.map(({ seed }) => [JSON.stringify(seed), seed]))].sort(
      ([a], [b]) => a.length - b.length || (a < b ? -1 : 1),
    );
    const given = distinct
      .map(([, seed]) => seed)
      .filter((seed) => !isSecret(seed))
      .slice(0, MOST_SEEDS);
    const parameters = declaredParameters(target.fn);
    const byName = target.rules.hasNamedArguments === true;
    const seeds = [...given, ...given.slice(0, 5).flatMap((seed) => withOptional(parameters, seed, byName))];
    const changed = this.request.changed.filter(({ source }) => source.file === target.fn.node.source.file);
    const generator = new InputGenerator(seeds, dictionaryOf(changed, target.tokens), (input, at) =>
      isRestricted(parameters, input, at),
    );
    const parents = seeds.map((input) => ({ input, isTyped: true }));
    return {
      target,
      module: calls[0]?.module,
      generator,
      parents,
      paths: new Set(),
      agreed: 0,
      isOver: seeds.length === 0,
    };
  }

  private inputsFor(
    { target, witness, generator, parents, isOver }: OpenSearch,
    isRepeat: boolean,
  ): VariedInput[] {
    if (isRepeat) return witness && !witness.isRepeated ? [witness] : [];
    if (isOver) return [];
    if (witness) return generator.shrink(witness, SHRUNK_A_ROUND);
    // A change that is shown already needs no second witness through a caller.
    const shown = this.searches.flatMap((each) => (each.witness ? each.target.hunks : []));
    const share = INPUTS_A_ROUND.forAll / this.searches.filter((each) => !each.isOver).length;
    const count = Math.min(INPUTS_A_ROUND.forOne, Math.ceil(share));
    return target.hunks.every((hunk) => shown.includes(hunk)) ? [] : generator.vary(parents, count);
  }

  private async round(isRepeat = false): Promise<void> {
    const { targets, loaders: tests, files } = this.request;
    const { least, most } = TIME_FOR_CALLS;
    const spare = this.budget.left - RUNS_A_WITNESS * this.request.startUp();
    const timeForCalls = Math.max(least, Math.min(most, spare / 4));
    const varied = this.searches.map((search) => this.inputsFor(search, isRepeat));
    const inputs = varied.map((each) => each.map(({ input }) => input));
    const runOn = async (state: FileSet): Promise<CallRecord[]> =>
      inputs.flat().length === 0
        ? []
        : (
            await probeCalls(this.replay, this.budget, { files: state, targets, tests, inputs, timeForCalls })
          ).filter((record) => 'at' in record);
    const [earlier, later] = [await runOn(files), await runOn(this.replay.change.candidate.files)];

    for (const [at, search] of this.searches.entries()) {
      const [olds, news] = [
        earlier.filter(({ target }) => target === at),
        later.filter(({ target }) => target === at),
      ];
      const befores = new Map(olds.map((record) => [record.at, record]));
      const known = search.witness;
      if (varied[at]?.length === 0 || news.length === 0 || olds.length === 0) {
        search.isOver = true;
        continue;
      }
      search.witness = undefined;
      // One call that gives two answers shows a clock, randomness or state, and then no result can be trusted.
      if ([...olds, ...news].some(({ isUnstable }) => isUnstable)) {
        Object.assign(search, { isOver: true, agreed: 0 });
        continue;
      }
      for (const made of news) {
        const [input, old] = [varied[at]?.[made.at], befores.get(made.at)];
        if (!input || !made.result || !old?.result) continue;
        const route = `${old.path} ${made.path}`;
        if (!known && search.paths.size < search.paths.add(route).size) search.parents.push(input, input);
        search.leavesOtherState ||= made.leaves !== old.leaves;
        const [before, result] = differenceOf(input.input, old, made) ?? [];
        if (!before || !result) search.agreed += Number(!known && 'value' in made.result);
        else if (input.isTyped || !isAccident(result)) {
          const isRepeated =
            known?.input === input.input &&
            JSON.stringify([known.before, known.result]) === JSON.stringify([before, result]);
          const { target, module } = search;
          const found = {
            input: input.input,
            isTyped: input.isTyped,
            target,
            fn: target.fn,
            module,
            before,
            result,
            isRepeated,
          };
          if (!search.witness || rankOf(found) < rankOf(search.witness)) search.witness = found;
        }
      }
      if (search.leavesOtherState) search.agreed = 0;
      const { witness } = search;
      search.isOver = known
        ? !witness || witness.input === known.input
        : witness !== undefined && sizeOfInput(witness.input) < 12;
    }
  }
}

/** Whether both versions take the same parameters, so that a caller of one is a caller of the other. */
export async function keepsParameters(
  { parser, change }: ReviewContext,
  { fn }: SearchTarget,
): Promise<boolean> {
  const { file } = fn.node.source;
  const base = await parser.parse(file, await change.base.read(file));
  const old = base && functionsIn(base).findLast(({ key }) => key === fn.key);
  return old !== undefined && declaredParameters(old).length === declaredParameters(fn).length;
}
