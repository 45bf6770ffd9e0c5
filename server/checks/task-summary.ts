// The few lines that tell the user what an agent's task came to. The ledger keeps the last version for each task.
import type { Ledger } from '../ledger/ledger';
import { plainLine } from '../platform/text';
import { offeredTestOf, reasonOf, type Assessment, type TaskSummary } from '../protocol/account';
import { counted } from '../protocol/wording';
import { extentOf, listed, otherCheckSentence, quoted, sentenceOf } from './sentences';

const PREFIX = 'task-summary:';
const LISTED_FOR = 24 * 3600_000;
const MOST_LISTED = 20;

function whatRan({ account: { testRuns } }: Assessment): string {
  const { commands, files } = testRuns;
  if (files?.ran) return `${files.ran} of ${counted(files.all, 'test file')} ran after the last edit.`;
  if (commands.length === 0) return 'No test run was seen after the last edit.';
  return `${listed(commands.map(quoted))} ran after the last edit.`;
}

function whatItShows(assessment: Assessment): string | undefined {
  const { tests = [] } = reasonOf(assessment, 'backed') ?? {};
  const noun = tests.every(({ change }) => change === 'added') ? 'new test' : 'test';
  if (tests[0]?.verdict === 'evidence')
    return `${counted(tests.length, `${noun} fails`, `${noun}s fail`)} without the change.`;
  const answer = assessment.reasons.find(({ kind }) => kind !== 'findings');
  if (answer?.kind === 'replaying')
    return answer.unexamined.length > 0
      ? `${counted(answer.unexamined.length, 'test fails', 'tests fail')} without the change. The examination has not finished.`
      : 'The replay has not finished.';
  return answer && answer.kind !== 'unchecked' ? sentenceOf(answer, assessment) : undefined;
}

/** One to three lines: what ran and what it shows, how much that covers, and what needs the user's attention. */
export function summaryLines(assessment: Assessment, contradiction?: string): string[] {
  const { parts, otherChecks, findings } = assessment.account;
  const unrun = [...new Set(parts.map(({ file }) => file))].filter((file) =>
    parts.every((part) => part.file !== file || part.state === 'never-run'),
  );
  const extent = extentOf(assessment);
  const count = findings.filter(({ severity }) => /error|warning/.test(severity)).length;
  const neverRun = unrun.length > 0 && `No test runs the changes in ${listed(unrun)}.`;
  const offer = offeredTestOf(assessment.account) && '"probative status" prints a test that would last.';
  return [
    [whatRan(assessment), whatItShows(assessment)],
    [extent && `${extent.text}.`, neverRun, ...otherChecks.map(otherCheckSentence)],
    [contradiction, offer, count > 0 && `"probative status" lists ${counted(count, 'finding')}.`],
  ].flatMap((sentences) => plainLine(sentences.filter(Boolean).join(' '), 500) || []);
}

export function keepSummary(ledger: Ledger, summary: TaskSummary): void {
  ledger.setNote(PREFIX + summary.id, summary);
}

/** The tasks of the last 24 hours, newest first. */
export function recentTasks(ledger: Ledger): TaskSummary[] {
  const tasks = ledger.notesUnder<TaskSummary>(PREFIX).filter(({ at }) => Date.now() - at < LISTED_FOR);
  return tasks.sort((a, b) => b.at - a.at).slice(0, MOST_LISTED);
}
