import { mkdirSync } from 'node:fs';
import path from 'node:path';
import { withEdits } from '../../change/edits';
import type { Anchor } from '../../change/hunks/anchors';
import type { Node, ParsedFile } from '../../change/source/tree';
import type { Instrument, RunResult, TestRun } from '../../lab/results';
import type { RunSetup } from '../../lab/runners/runner';
import { namesIn, remove } from '../../platform/files';
import { relativeInside } from '../../platform/paths';
import { withTexts, type FileSet } from '../../project/store';
import { markRulesIn } from '../language';
import { readProbeLogs } from './logs';
import { keyOfStatement, markingEdits } from './marks';
import type { Coverage, CoveringTest, Mark, MarkRules, ProbeRecord } from './tool';

const FOLDER = 'coverage';
/** With a larger share of untraced tests, coverage says too little. */
const MOST_UNTRACED = 0.2;

/** Finds which tests run some statements of the candidate, in one run that carries it as its instrument. */
export class Tracer implements Instrument {
  private readonly statements = new Map<ParsedFile, Node[]>();
  /** By their marks' ids. */
  private marked: { statement: Node; rules: MarkRules }[] = [];
  private reached = new Map<string, CoveringTest[]>();

  constructor(anchors: Anchor[]) {
    for (const statement of new Set(anchors.flatMap(({ statements }) => statements))) {
      const { source } = statement;
      if (!markRulesIn(source.rules)) continue;
      if (!this.statements.has(source)) this.statements.set(source, []);
      this.statements.get(source)?.push(statement);
    }
  }

  get isEmpty(): boolean {
    return this.statements.size === 0;
  }

  alter(files: FileSet, scratch: string): FileSet {
    this.marked = [];
    const texts = new Map<string, string>();
    for (const [source, statements] of this.statements) {
      const rules = markRulesIn(source.rules);
      const marks: Mark[] = [];
      const edits = statements.flatMap((statement) => {
        const mark = {
          id: this.marked.length,
          source,
          offset: statement.start,
          folder: path.join(scratch, FOLDER),
        };
        const own = rules ? markingEdits(statement, mark, rules) : [];
        if (!rules || own.length === 0) return [];
        this.marked.push({ statement, rules });
        marks.push(mark);
        return own;
      });
      const [first, ...others] = marks;
      if (first)
        texts.set(
          source.file,
          withEdits(source.text, [...(rules?.declarations?.([first, ...others]) ?? []), ...edits]),
        );
    }
    return withTexts(files, texts);
  }

  prepare(run: RunSetup): void {
    const folder = path.join(run.scratch, FOLDER);
    remove(folder);
    mkdirSync(folder);
    for (const rules of new Set(this.marked.map((each) => each.rules))) rules.loadProbe?.(run, folder);
  }

  collect(run: RunSetup, tests: TestRun[]): void {
    const hits = this.marked.map((): CoveringTest[] => []);
    for (const name of namesIn(path.join(run.scratch, FOLDER)).filter((each) => each.endsWith('.hit')))
      hits[Number.parseInt(name, 10)]?.push(undefined);
    const logs = readProbeLogs<ProbeRecord>(run, FOLDER);
    for (const log of logs) {
      let running: CoveringTest[] = [undefined];
      for (const record of log.toReversed()) {
        if ('hit' in record) hits[record.hit]?.push(...running);
        else
          running =
            record.tests.length === 0 ? [undefined] : record.tests.map((name) => testNamed(name, run));
      }
    }
    // Tests that ran where no probe is loaded, as in a browser, may have run anything.
    const isProbed = tests.some(({ runner }) => runner)
      ? logs.some((log) => log.length > 0)
      : logs.length > 0;
    this.reached = new Map(
      this.marked.flatMap(({ statement, rules }, id) =>
        isProbed || !rules.loadProbe ? [[keyOfStatement(statement), hits[id] ?? []]] : [],
      ),
    );
  }

  /** What the run that carried it showed of these tests. Returns undefined if many of them failed there. */
  coverageIn(run: RunResult, tests: TestRun[]): Coverage | undefined {
    const untraced = tests.filter(({ key }) => run.tests.get(key)?.outcome !== 'passed');
    return untraced.length <= MOST_UNTRACED * tests.length
      ? { reached: this.reached, tests, untraced }
      : undefined;
  }
}

/** A probe names a test by its absolute file, then its titles. */
const testNamed = ([file = '', ...titles]: string[], { root }: RunSetup): CoveringTest => ({
  file: (file && relativeInside(root, file)) ?? file,
  titles,
});
