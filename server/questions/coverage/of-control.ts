import { isNamedLikeTests } from '../../change/sides';
import { SourceParser } from '../../change/source/parser';
import type { Replay } from '../../lab/prepare';
import type { Instrument } from '../../lab/results';
import { picksTests } from '../commands';
import type { ReviewLanguage } from '../language';
import type { DecidedTrial } from '../verdict/trial';
import type { Coverage } from './tool';

const SMALL_SUITE = 20;

/** In a large suite, the change's own tests mostly say all that coverage is needed for. */
function hasFewTestsToCover({ change, split, plan }: Replay): boolean {
  return (
    split.some(({ side }) => side === 'test') &&
    !plan.invocations.every(picksTests) &&
    [...change.candidate.files.keys()].filter(isNamedLikeTests).length > SMALL_SUITE
  );
}

/** Takes coverage in the control run where the tool is cheap, which saves a run of its own. */
export class ControlCoverage {
  private taken?: Coverage;

  constructor(private readonly languages: readonly ReviewLanguage[]) {}

  readonly instrumentFor = async (facts: Replay): Promise<Instrument | undefined> => {
    const { change } = facts;
    const { languageOf } = new SourceParser(this.languages);
    const files = change.production.filter((file) => languageOf(file) && change.candidate.files.has(file));
    const [language, ...others] = new Set(files.map(languageOf));
    const tool = (await language?.review?.())?.coverage;
    if (!tool?.isCheap || others.length > 0 || hasFewTestsToCover(facts)) return undefined;
    return {
      prepare: (setup) => tool.prepare(setup, files),
      collect: async (setup, reported) => {
        const tests = reported.filter(({ outcome }) => outcome === 'passed');
        this.taken = { ...(await tool.read(setup, files, tests)), tests, untraced: [] };
      },
    };
  };

  /** Returns undefined if the control had to run without it. */
  of(replay: DecidedTrial): Coverage | undefined {
    return replay.isControlInstrumented ? this.taken : undefined;
  }
}
