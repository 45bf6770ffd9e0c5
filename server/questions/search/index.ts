// What follows an examination: a witness for what no test backs, and mutants of what some test does.
import { log } from '../../platform/log';
import type { Finding } from '../../protocol/findings';
import type { ReplayReport } from '../../protocol/replay';
import type { SearchSummary } from '../../protocol/review';
import { isInCi } from '../../lab/services';
import type { ReviewContext } from '../context';
import type { Hunk } from '../../change/hunks/hunks';
import { SearchSession, type SearchOptions } from './session';
import { findSurvivors } from './survivors';
import { findWitnesses } from './untested';

/** Made-up inputs and wrong versions run behind the barrier. Where there is none, they run only on request, or in CI. */
export async function searchChange(
  report: ReplayReport,
  replay: ReviewContext,
  hunks: Hunk[],
  options: SearchOptions,
): Promise<{ findings: Finding[]; summary: SearchSummary }> {
  const hasWork = report.examination?.hunks.some(({ state }) => state !== 'unexamined');
  if (!hasWork || !(options.isAsked || replay.barrier || isInCi(replay.env))) {
    if (hasWork) log('search', 'No search is made unasked, since this system cannot isolate a replay.');
    return { findings: [], summary: { spent: 0, runs: 0 } };
  }
  const session = new SearchSession(report, replay, hunks, options);
  const { findings, agreed, isOutOfTime } = await findWitnesses(session);
  const survivors = await findSurvivors(session);
  const { spent, runs } = session.budget.usage;
  return {
    findings: [...findings, ...survivors],
    summary: { agreed, isOutOfTime: options.isAsked ? undefined : isOutOfTime, spent, runs },
  };
}
