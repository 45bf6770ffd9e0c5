// Searches for inputs on which another version of the code gives other results than the candidate.
import { log } from '../../platform/log';
import type { FileSet } from '../../project/store';
import type { TestRun } from '../../replay/follow-up';
import type { Budget } from '../budget';
import type { ReviewContext } from '../context';
import { functionsIn, shownName } from '../source/functions';
import type { Node } from '../source/tree';
import { probeCalls } from './calls';
import { declaredParameters, dictionaryOf, isRestricted, withOptional } from './dictionary';
import { InputGenerator, type VariedInput } from './inputs';
import type { PinnedCall } from './rules';
import type { SearchTarget } from './targets';
import { areEqual, sizeOfInput, type CallInput, type CallResult, type SearchRecord } from './values';

const INPUTS_A_ROUND = 1500;
const SHRUNK_A_ROUND = 300;
const MOST_SEEDS = 150;
const MOST_ROUNDS = 6;
/** Errors that a call raises by accident, for an input outside what the function is for. */
const ACCIDENT = /^(TypeError|AttributeError|RecursionError|MemoryError|OverflowError)$/;

export interface Witness extends PinnedCall, VariedInput {
  target: SearchTarget;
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
}

/** The wording of an error is no difference. */
function differ(one: CallResult, other: CallResult): boolean {
  if ('value' in one && 'value' in other) return !areEqual(one.value, other.value);
  // An accident that became an error of the function's own is a difference. The reverse is seldom worth a test.
  if ('error' in one && 'error' in other) return one.error !== other.error && !ACCIDENT.test(other.error);
  return true;
}

/** Lowest for what a person would rather read: an input of the declared types, with values for results, and short. */
function rankOf({ input, isTyped, before, result }: Witness): number {
  return (
    2000 * Number(!isTyped) +
    700 * (Number('error' in before) + Number('error' in result)) +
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
  /** Whether there is time for a round that takes this many milliseconds. */
  hasTimeFor(duration: number): boolean;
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
    const records = await probeCalls(this.replay, this.budget, {
      files: this.replay.change.candidate.files,
      targets,
      tests,
    });
    this.searches = targets.map((target, at) =>
      this.start(
        target,
        records.filter((record) => record.target === at),
      ),
    );
    for (
      let round = 0, duration = 0;
      round < MOST_ROUNDS && this.searches.some(({ isOver }) => !isOver);
      round += 1
    ) {
      if (round > 0 && !this.request.hasTimeFor(duration)) break;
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
    return target.hunks.every((hunk) => shown.includes(hunk)) ? [] : generator.vary(parents, INPUTS_A_ROUND);
  }

  private async round(isRepeat = false): Promise<void> {
    const { targets, loaders: tests, files } = this.request;
    const varied = this.searches.map((search) => this.inputsFor(search, isRepeat));
    const inputs = varied.map((each) => each.map(({ input }) => input));
    const runOn = async (state: FileSet): Promise<Extract<SearchRecord, { at: number }>[]> =>
      inputs.flat().length === 0
        ? []
        : (await probeCalls(this.replay, this.budget, { files: state, targets, tests, inputs })).filter(
            (record) => 'at' in record,
          );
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
      for (const { at: place, result, path = '' } of news) {
        const [input, old] = [varied[at]?.[place], befores.get(place)];
        if (!input || !result || !old?.result) continue;
        const route = `${old.path} ${path}`;
        if (!known && search.paths.size < search.paths.add(route).size) search.parents.push(input, input);
        const before = old.result;
        if (!differ(before, result)) search.agreed += Number(!known && 'value' in result);
        else if (!('error' in result && ACCIDENT.test(result.error) && !input.isTyped)) {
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
