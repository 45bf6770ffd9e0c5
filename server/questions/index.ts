// Asks the lab about one check, question by question: the verdict, the examination, and then the search.
import { stagesOf } from '../lab/order';
import { prepareReplay, type ReplayRequest } from '../lab/prepare';
import { trimObjects } from '../project/retention';
import type { ReplayReport } from '../protocol/replay';
import { failsWithoutChange } from '../protocol/verdicts';
import { contextOf, type ReviewContext } from './context';
import { ControlCoverage } from './coverage/of-control';
import {
  examineChange,
  isAllChecked,
  searchAfter,
  withOpenHunksPending,
  type ExamineOptions,
} from './examine';
import type { ReviewLanguage } from './language';
import { testFromScript } from './search/script-test';
import { Trials } from './verdict';
import { withoutOldFailures } from './verdict/old-failures';

export { reviewFile, reviewSyntax } from './syntax';

export type CheckRequest = ReplayRequest & { languages: readonly ReviewLanguage[] };

/** What is asked besides the verdict. */
export interface Questions {
  /** Left out, the change is not examined. */
  examine?: ExamineOptions;
  /** Nobody gave the command, so what fails on the untouched base too is no failure of the change. */
  isGuess?: boolean;
  /** Whether to offer a lasting test, should the check be a throwaway script that shows the change. */
  wantsTest?: () => boolean;
  /** Given the verdict, whether to go on to the examination. By default it follows. */
  wantsExamination?: (report: ReplayReport) => boolean;
  /** A question of the caller's own, which is asked right after the verdict. */
  own?: (report: ReplayReport, context: ReviewContext) => Promise<void>;
}

/**
 * Yields a more complete report after each question. A caller that has heard enough leaves the loop, which frees the
 * sandbox. Wrong input throws a `UserError`, and whatever else goes wrong is a verdict.
 */
export async function* investigate(
  request: CheckRequest,
  { examine, isGuess, own, wantsTest, wantsExamination }: Questions = {},
): AsyncGenerator<ReplayReport> {
  const started = performance.now();
  const replay = await prepareReplay(request);
  const trials = new Trials(replay, started);
  try {
    const obstacle = trials.obstacle();
    if (obstacle) {
      yield obstacle;
      return;
    }
    const tracing = examine && (await ControlCoverage.of(replay, request.languages));
    const stages = [...stagesOf(replay), undefined];
    for (let at = 0; at < stages.length; at += 1) {
      const stage = stages[at];
      const trial = await trials.decide(stage, tracing);
      if (stage && !failsWithoutChange(trial.report.verdict)) continue;
      const context = contextOf(trial, request.languages);
      let report = isGuess ? await withoutOldFailures(trial.report, context) : trial.report;
      await own?.(report, context);
      yield report;
      const offer = wantsTest?.() ? await testFromScript(report, context) : undefined;
      if (offer) yield (report = { ...report, tests: report.tests.map((test) => ({ ...test, offer })) });
      if (!examine || wantsExamination?.(report) === false) return;
      const examined = await examineChange(report, context, examine, trial.coverage);
      if (stage && !isAllChecked(examined.report)) {
        // The tests that the stage left out may run, and check, what these do not.
        if (examined.report.tests.some(({ backs }) => backs)) yield withOpenHunksPending(examined.report);
        at = stages.length - 2;
        continue;
      }
      yield examined.report;
      // A test that was left out might kill a mutant, or give a witness's input.
      if (examine.search !== 'off' && !stage) yield await searchAfter(examined, context, examine);
      return;
    }
  } catch (error) {
    yield trials.explain(error);
  } finally {
    await trials.close();
    trimObjects(request.repository.stateDir);
  }
}

/** Returns the last report of `investigate`. */
export async function replayCheck(request: CheckRequest, questions?: Questions): Promise<ReplayReport> {
  let last: ReplayReport | undefined;
  for await (const report of investigate(request, questions)) last = report;
  if (!last) throw new Error('The replay ended without a report.');
  return last;
}
