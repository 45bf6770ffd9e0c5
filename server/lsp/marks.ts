import type { CheckSummary } from '../protocol/checks';
import type { TestMark } from '../protocol/messages';
import type { ReplayReport } from '../protocol/replay';
import { lineMapper } from './lines';

export interface Judged {
  check: CheckSummary;
  report: ReplayReport;
  /** The file as this check ran it. */
  text: string;
}

/**
 * Puts each test's newest verdict on the line where the test is now. A run of one test leaves the others' marks in
 * place, and a test whose first line was rewritten loses its mark.
 */
export function testMarks(root: string, file: string, text: string, newestFirst: Judged[]): TestMark[] {
  const marks = new Map<number, TestMark>();
  for (const { check, report, text: ranOn } of newestFirst) {
    const lineNow = lineMapper(ranOn, text);
    const stale = check.stale || !sameText(ranOn, text);
    for (const test of report.tests) {
      const line = test.file === file && test.verdict && test.line ? lineNow(test.line) : undefined;
      if (line === undefined) continue;
      const { base, provisional } = report;
      const mark = marks.get(line) ?? {
        check: { root, id: check.id },
        line,
        tests: [],
        base: base.label,
        stale,
        provisional,
      };
      if (mark.check.id === check.id) mark.tests.push(test);
      marks.set(line, mark);
    }
  }
  return [...marks.values()];
}

/** Git and the editor may each convert line endings. */
function sameText(one: string, other: string): boolean {
  return one.replaceAll('\r\n', '\n') === other.replaceAll('\r\n', '\n');
}
