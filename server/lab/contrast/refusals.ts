import type { RunResult, TestRun } from '../results';
import type { SettleContext } from './context';
import type { SettledResults } from './settled';

/**
 * Old code may fail only because the barrier refused it a service that the new code does not ask for. With the service
 * it might have passed, so such a failure is no evidence. The last run of a test on each side is its narrowest.
 */
export class RefusalWatch {
  private readonly there = new Map<string, string[]>();
  private readonly here = new Map<string, string[]>();
  /** The same context, whose runs are watched. */
  readonly context: SettleContext;

  constructor(
    context: SettleContext,
    private readonly first: RunResult,
  ) {
    this.context = {
      ...context,
      run: async (files, only) => {
        const run = await context.run(files, only);
        const side = files === context.change.candidate.files ? this.here : this.there;
        for (const { key } of only ?? run.tests.values()) side.set(key, run.refused);
        return run;
      },
    };
  }

  withdrawUnfairFailures(tests: TestRun[], results: SettledResults): void {
    for (const { key } of tests) {
      const result = results.get(key);
      if (result?.kind !== 'fails') continue;
      const harmless = this.here.get(key) ?? [];
      const refused = (this.there.get(key) ?? this.first.refused).filter((each) => !harmless.includes(each));
      if (refused.length === 0) continue;
      const why = `it needs a service there. ${this.context.refusalAdvice(refused).replace(/\.$/, '')}`;
      results.set(key, { ...result, kind: 'unfair', why });
    }
  }
}
