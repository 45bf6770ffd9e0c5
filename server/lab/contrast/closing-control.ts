import { observe } from '../observe';
import { headline, type TestRun } from '../results';
import type { ContrastContext, Contrasts } from './comparison';

/**
 * A failure counts only if the test still passes here after it. A test that passes only once, as when it inserts a
 * unique row, or that meets an outage, fails on whichever state runs later.
 */
export async function confirmHere(
  context: ContrastContext,
  tests: TestRun[],
  results: Contrasts,
): Promise<void> {
  const files = context.here;
  const failing = tests.filter(({ key }) => results.get(key)?.kind === 'fails');
  if (failing.length === 0 || !files) return;
  const notPassing = async (wanted: TestRun[], only: TestRun[]): Promise<TestRun[]> => {
    const seen = observe(wanted, await context.rerun(files, only));
    return wanted.filter(({ key }) => seen.get(key)?.outcome !== 'passed');
  };
  // Run apart, a test may only be missing the tests before it: most often those of its own file.
  const alone = await notPassing(failing, failing);
  const beside = tests.filter((test) => alone.some(({ file }) => file === test.file));
  const open = beside.length > alone.length ? await notPassing(alone, beside) : alone;
  if (open.length === 0) return;
  for (const [key, now] of observe(open, await context.rerun(files))) {
    const before = results.get(key);
    if (!before || now.outcome === 'passed') continue;
    results.set(key, {
      outcome: before.outcome,
      message: before.message,
      kind: 'unfair',
      why: `after failing there it no longer passes with the change either (${headline(now.message) || now.outcome}). It depends on something that outlasts a run, such as a row in a database or a service. Make it pass twice in a row, and replay`,
    });
  }
}
