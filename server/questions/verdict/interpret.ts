import { Definitions } from '../../change/definitions';
import { supportFor } from '../../change/language';
import type { Change } from '../../change/tree';
import type { Contrast } from '../../lab/contrast/comparison';
import type { ReplayLanguage } from '../../lab/language';
import type { TestRun } from '../../lab/results';
import type { SideResult } from '../../protocol/replay';
import { causeOf } from './causes';

interface ChangeContext {
  /** Its `base` is the state on which the test ran: the real base, or a known fix. */
  change: Change;
  definitions: Definitions<ReplayLanguage>;
}

const NEVER_REPORTED =
  'it was never reported there. If its name or its existence depends on the changed code, give it a fixed name';
const SKIPPED = 'it is skipped there. See what its skip condition depends on';

async function sourceOf(test: TestRun, { definitions }: ChangeContext): Promise<string | undefined> {
  if (test.runner) return definitions.sourceOf(test);
  // A script on the command line is its own source.
  return test.file ? undefined : test.titles[0];
}

/** What a test's result on the base or a known fix means, before any rerun. */
export async function interpret(
  test: TestRun,
  { outcome, message }: SideResult,
  context: ChangeContext,
): Promise<Contrast> {
  if (outcome === 'passed') return { kind: 'passes', outcome };
  if (outcome === 'hung') return { kind: 'fails', outcome, message };
  if (outcome === 'skipped') return { kind: 'unfair', outcome, why: SKIPPED };
  const { languages } = context.definitions;
  if (outcome === 'missing') {
    const home = await (await supportFor(languages, test.file))?.failures?.newHomeOf?.(test, context.change);
    return home
      ? { kind: 'new-api', outcome, missing: home }
      : { kind: 'unfair', outcome, why: NEVER_REPORTED };
  }
  const source = await sourceOf(test, context);
  const failure = { message: message ?? '', file: test.file, source, atLoad: outcome === 'unloaded' };
  const cause = await causeOf(failure, context.change, languages);
  if (cause.kind === 'behaviour') return { kind: 'fails', outcome, message };
  return cause.kind === 'new-api'
    ? { ...cause, outcome, message }
    : { kind: 'unfair', outcome, message, why: cause.why };
}
