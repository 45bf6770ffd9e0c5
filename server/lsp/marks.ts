import type { CheckSummary } from '../protocol/checks';
import type { ChangeMark, FileMarks, TestMark } from '../protocol/messages';
import type { ReplayReport } from '../protocol/replay';
import { HUNK_LABELS, hunkLabel, type LineRange } from '../protocol/review';
import { lineMapper, sameText } from './lines';
import type { Project } from './project';

/** Marks come from this many of the newest verdicts, so that a run of one test leaves the others' marks in place. */
const CHECKS_CONSULTED = 8;
/** Or from fewer, once their reports hold this many tests between them. */
const TESTS_HELD = 10_000;

interface Consulted {
  check: CheckSummary;
  report: ReplayReport;
  /** Files as the check ran them. */
  texts: Map<string, Promise<string | undefined>>;
}

/** What a project's verdicts say of each line of a document, however it has been edited since. */
export class Marks {
  private consulted: Consulted[] = [];

  constructor(private readonly project: Project) {}

  async of(file: string, text: string): Promise<FileMarks> {
    return { tests: await this.testMarks(file, text), changes: await this.changeMarks(file, text) };
  }

  /** The newest examination, of the code as it is if there is one. */
  examined(): Consulted | undefined {
    return this.newestVerdicts().find(({ report }) => report.examination);
  }

  private async testMarks(file: string, text: string): Promise<TestMark[]> {
    const marks = new Map<number, TestMark>();
    for (const consulted of this.newestVerdicts()) {
      const { base, provisional, tests } = consulted.report;
      const own = tests.filter((test) => test.file === file && test.verdict);
      if (own.length === 0) continue;
      const { lineNow, ...origin } = await this.follow(consulted, file, text);
      for (const test of own) {
        const line = test.line && lineNow(test.line);
        if (!line) continue;
        const mark = marks.get(line) ?? { ...origin, line, tests: [], base: base.label, provisional };
        if (mark.check.id === origin.check.id) mark.tests.push(test);
        marks.set(line, mark);
      }
    }
    return [...marks.values()];
  }

  private async changeMarks(file: string, text: string): Promise<ChangeMark[]> {
    const consulted = this.examined();
    const hunks = consulted?.report.examination?.hunks.filter(
      (hunk) => hunk.file === file && hunk.state !== 'unexamined',
    );
    if (!consulted || !hunks?.length) return [];
    const { lineNow, ...origin } = await this.follow(consulted, file, text);
    const names = new Map(consulted.report.tests.map(({ key, name }) => [key, name]));
    const place = (lines: number[]): number[] => lines.flatMap((line) => lineNow(line) ?? []);
    return hunks.flatMap((hunk): ChangeMark[] => {
      const { state, reason, backedBy } = hunk;
      const neverRun = new Set(state === 'unreached' ? [] : hunk.unreached.flatMap(linesOf));
      const rest = linesOf(hunk).filter((line) => !neverRun.has(line));
      return [
        {
          ...origin,
          state,
          label: hunkLabel(hunk),
          reason,
          lines: place(rest),
          backedBy: backedBy.flatMap((key) => names.get(key) ?? []),
        },
        {
          ...origin,
          state: 'unreached',
          label: HUNK_LABELS.unreached,
          reason: 'No test of the check runs this line.',
          lines: place([...neverRun]),
          backedBy: [],
        },
      ];
    });
  }

  /** Leads from the file as a check ran it to the document as it is. */
  private async follow(
    { check, texts }: Consulted,
    file: string,
    text: string,
  ): Promise<Pick<TestMark, 'check' | 'stale'> & { lineNow: ReturnType<typeof lineMapper> }> {
    if (!texts.has(file))
      texts.set(
        file,
        this.project.service.fileAt(check.snapshot, file).catch(() => undefined),
      );
    const ranOn = (await texts.get(file)) ?? '';
    return {
      check: { root: this.project.uri, id: check.id },
      stale: check.stale || !sameText(ranOn, text),
      lineNow: lineMapper(ranOn, text),
    };
  }

  /** Verdicts on the code as it is come before stale ones. */
  newestVerdicts(): Consulted[] {
    const checks = this.project.checks
      .filter(({ verdict }) => verdict)
      .sort((a, b) => Number(a.stale) - Number(b.stale));
    const consulted: Consulted[] = [];
    let tests = 0;
    for (const check of checks.slice(0, CHECKS_CONSULTED)) {
      const known = this.consulted.find((each) => each.check.id === check.id);
      const isCurrent = known && known.check.reportedAt === check.reportedAt;
      const report = isCurrent ? known.report : this.project.service.report(check.id);
      if (!report) continue;
      consulted.push({ check, report, texts: known?.texts ?? new Map<string, never>() });
      tests += report.tests.length;
      if (tests > TESTS_HELD) break;
    }
    return (this.consulted = consulted);
  }
}

function linesOf({ line, endLine }: LineRange): number[] {
  return Array.from({ length: endLine - line + 1 }, (_, index) => line + index);
}
