import { findHunks, type Hunk } from '../../change/hunks/hunks';
import { SourceParser } from '../../change/source/parser';
import type { Replay } from '../../lab/prepare';
import type { RunResult } from '../../lab/results';
import type { ReviewLanguage } from '../language';
import { coverageOfHunk } from './of-hunk';
import type { Coverage } from './tool';
import { Tracer } from './tracer';

/** Coverage that the control run carries, which saves a run of its own. */
export class ControlCoverage {
  private constructor(
    readonly tracer: Tracer,
    private readonly hunks: Hunk[],
  ) {}

  /** Returns undefined if no changed statement can have a mark. */
  static async of(
    replay: Replay,
    languages: readonly ReviewLanguage[],
  ): Promise<ControlCoverage | undefined> {
    const hunks = await findHunks(new SourceParser(languages), replay.change, replay.config, replay.split);
    const tracer = new Tracer(hunks.flatMap(({ isWiring, anchors }) => (isWiring ? [] : anchors)));
    return tracer.isEmpty ? undefined : new ControlCoverage(tracer, hunks);
  }

  in(control: RunResult): Coverage | undefined {
    return this.tracer.coverageIn(
      control,
      [...control.tests.values()].filter(({ outcome }) => outcome === 'passed'),
    );
  }

  /** Whether the check as a whole runs changed code. Returns undefined if only loading it, or a part without marks, may. */
  runsChange(control: RunResult): boolean | undefined {
    const coverage = this.in(control);
    const reaches = this.hunks.map((hunk) => coverage && coverageOfHunk(hunk, coverage));
    if (reaches.some((reach) => reach?.isRun && !reach.atLoad)) return true;
    return this.testsReachingChange(control)?.size === 0 ? false : undefined;
  }

  /**
   * The keys of the tests that run changed code. Any other test takes the same path without the change. Returns
   * undefined if some of the change acts outside tests or without running, as a changed constant or data file does.
   */
  testsReachingChange(control: RunResult): Set<string> | undefined {
    const coverage = this.in(control);
    const keys = new Set<string>();
    for (const hunk of this.hunks) {
      const { isWiring, rules, removed, added } = hunk;
      const keepsNames = [...removed.mentioned].every((name) => added.mentioned.has(name));
      // A removed function changes nothing for code that stays the same. A removed method may have been an override.
      const onlyRemoves = hunk.kind === 'removal' && !hunk.name?.includes('.');
      if (isWiring && rules && (keepsNames || onlyRemoves)) continue;
      const reach = coverage && !isWiring ? coverageOfHunk(hunk, coverage) : undefined;
      if (!reach?.tests || !reach.isComplete) return undefined;
      for (const key of reach.tests) keys.add(key);
    }
    return keys;
  }
}
