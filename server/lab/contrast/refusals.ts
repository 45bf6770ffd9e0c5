import type { RunResult, TestRun } from '../results';
import { refusalAdvice } from '../services';
import type { Contrasts } from './comparison';

/**
 * Old code may fail only because the barrier refused it a service that the new code does not ask for. With the service
 * it might have passed, so such a failure is no evidence. The last run of a test on each side is its narrowest.
 */
export class Refusals {
  private readonly last = { there: new Map<string, string[]>(), here: new Map<string, string[]>() };

  constructor(
    private readonly first: RunResult,
    private readonly acceptsGrants: boolean,
  ) {}

  note(side: 'here' | 'there', tests: TestRun[], { refused }: RunResult): void {
    for (const { key } of tests) this.last[side].set(key, refused);
  }

  withdrawUnfairFailures(results: Contrasts): void {
    for (const [key, result] of results) {
      const harmless = this.last.here.get(key) ?? [];
      const refused = (this.last.there.get(key) ?? this.first.refused).filter(
        (each) => !harmless.includes(each),
      );
      if (result.kind !== 'fails' || refused.length === 0) continue;
      const why = `it needs a service there. ${refusalAdvice(refused, this.acceptsGrants).replace(/\.$/, '')}`;
      results.set(key, { ...result, kind: 'unfair', why });
    }
  }
}
