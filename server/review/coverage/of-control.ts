import type { Change, FinishedReplay, Instrument } from '../../replay/follow-up';
import type { ReviewLanguage } from '../language';
import { SourceParser } from '../source/parser';
import type { Coverage } from './tool';

/** Takes coverage in the control run where the tool is cheap, which saves a run of its own. */
export class ControlCoverage {
  private taken?: Coverage;

  constructor(private readonly languages: readonly ReviewLanguage[]) {}

  readonly instrumentFor = async ({ change }: { change: Change }): Promise<Instrument | undefined> => {
    const { languageOf } = new SourceParser(this.languages);
    const files = change.production.filter((file) => languageOf(file) && change.candidate.files.has(file));
    const [language, ...others] = new Set(files.map(languageOf));
    const tool = (await language?.review?.())?.coverage;
    if (!tool?.isCheap || others.length > 0) return undefined;
    return {
      prepare: (setup) => tool.prepare(setup, files),
      collect: async (setup, reported) => {
        const tests = reported.filter(({ outcome }) => outcome === 'passed');
        this.taken = { ...(await tool.read(setup, files, tests)), tests, untraced: [] };
      },
    };
  };

  /** Nothing when the control ran without it in the end. */
  of(replay: FinishedReplay): Coverage | undefined {
    return replay.isControlInstrumented ? this.taken : undefined;
  }
}
