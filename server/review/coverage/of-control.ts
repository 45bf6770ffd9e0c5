import type { Change, FinishedReplay, Instrument } from '../../replay/follow-up';
import { dialectOf } from '../source/tree';
import type { Coverage } from '.';
import { v8Coverage } from '../../languages/javascript/review/v8';

/** Takes coverage in the control run, which saves a run of its own. Only V8's needs no other build and slows tests little. */
export class ControlCoverage {
  private taken?: Coverage;

  readonly instrumentFor = ({ change }: { change: Change }): Instrument | undefined => {
    const files = change.production.filter((file) => dialectOf(file) && change.candidate.files.has(file));
    if (files.length === 0 || files.some((file) => dialectOf(file) !== 'javascript')) return undefined;
    return {
      prepare: (setup) => v8Coverage.prepare(setup, files),
      collect: async (setup, reported) => {
        const tests = reported.filter(({ outcome }) => outcome === 'passed');
        this.taken = { regions: await v8Coverage.read(setup, files, tests), tests, untraced: [] };
      },
    };
  };

  /** Nothing when the control ran without it in the end. */
  of(replay: FinishedReplay): Coverage | undefined {
    return replay.isControlInstrumented ? this.taken : undefined;
  }
}
