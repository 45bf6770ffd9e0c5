import path from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { eachMapping, TraceMap } from '@jridgewell/trace-mapping';
import type { RunSetup } from '../../../lab/runners/runner';
import { readText } from '../../../platform/files';
import { assetPath, relativeInside, toPosix } from '../../../platform/paths';
import { openProbeFolder, readProbeLogs, coveringTestsNamed } from '../../../questions/coverage/logs';
import {
  addToVariable,
  NEVER_LOADED,
  NOT_MEASURED,
  type CoverageTool,
  type Region,
} from '../../../questions/coverage/tool';
import { grammarFor } from '../grammar';

const FOLDER = 'v8-coverage';
/** What Vitest and Jest put before the first line of a module. */
const WRAPPER = /^('use strict';async \([^)]*\)=>\{\{|\(\{"Object\.<anonymous>":function\([^)]*\)\{)/;

/** Absolute paths. A script under `root` that is none of `others` is reported, since it may be built from a watched file. */
export interface V8Settings {
  root: string;
  others: string[];
}

/** Start, end and count, each range after those that hold it. */
export type V8Range = [number, number, number];

export type V8Record =
  | { type: 'script'; id: string; file: string; text: string }
  | { type: 'ranges'; id: string; tests: string[][]; ranges: V8Range[] }
  | { type: 'loaded'; file: string }
  /** A process is `open` while it has run code that it has yet to report, and `whole` after a report. */
  | { type: 'open' | 'whole' };

/** A place in a script, and the place in a watched file that it was made from. */
interface Point {
  offset: number;
  file: string;
  region: Region;
}

function sourceMapOf(file: string, text: string): TraceMap | undefined {
  const url = /^\/\/# sourceMappingURL=(\S+)/.exec(
    text.slice(text.lastIndexOf('//# sourceMappingURL=')),
  )?.[1];
  const inline = url?.startsWith('data:')
    ? Buffer.from(url.slice(url.indexOf(',') + 1), 'base64').toString()
    : undefined;
  const mapFile = url === undefined || inline ? file : path.resolve(path.dirname(file), url);
  const json = inline ?? (url && readText(mapFile));
  try {
    return json ? new TraceMap(json, pathToFileURL(mapFile).href) : undefined;
  } catch {
    return undefined;
  }
}

/** Nothing when it is not known what the script was made from. */
function pointsOf(
  { file, text }: { file: string; text: string },
  { root }: RunSetup,
  files: string[],
): Point[] | undefined {
  const lineStarts = [
    WRAPPER.exec(text)?.[0].length ?? 0,
    ...[...text.matchAll(/\n/g)].map(({ index }) => index + 1),
  ];
  const points: Point[] = [];
  const add = (source: string, offset: number, line: number, column: number): void =>
    void points.push({
      offset,
      file: source,
      region: {
        line,
        column: column + 1,
        endLine: line,
        endColumn: column + 2,
        coveredBy: [],
        isToken: true,
      },
    });
  const own = relativeInside(root, file) ?? '';
  const map = sourceMapOf(file, text);
  if (map) {
    const sources = new Map(
      map.resolvedSources.map((url) => [
        url,
        files.includes(own) && map.sources.length === 1
          ? own
          : url.startsWith('file:///')
            ? relativeInside(root, fileURLToPath(url))
            : undefined,
      ]),
    );
    eachMapping(map, ({ source, generatedLine, generatedColumn, originalLine, originalColumn }) => {
      const from = source === null ? undefined : sources.get(source);
      if (from !== undefined && originalLine !== null && files.includes(from))
        add(from, (lineStarts[generatedLine - 1] ?? 0) + generatedColumn, originalLine, originalColumn);
    });
    return points;
  }
  // Node's own stripping of types keeps every place, and writes blanks over the rest.
  const lines = files.includes(own) ? readText(file)?.split('\n') : undefined;
  const scriptLines = text
    .slice(lineStarts[0])
    .replace(/^\uFEFF/, '')
    .split('\n');
  if (!lines?.slice(0, -1).every((line, at) => line.length === scriptLines[at]?.length)) return undefined;
  for (const at of lines.keys())
    for (const { index } of scriptLines[at]?.matchAll(/\w+|\S/g) ?? [])
      add(own, (lineStarts[at] ?? 0) + index, at + 1, index);
  return points;
}

/** Notes the tests on each point whose innermost range has run. `points` are in the order of their offsets. */
function markCovered(points: Point[], ranges: V8Range[], coveredBy: Region['coveredBy']): void {
  const waiting = ranges.toSorted((a, b) => a[0] - b[0] || b[1] - a[1]);
  const open: V8Range[] = [];
  let next = 0;
  for (const { offset, region } of points) {
    for (let range; (range = waiting[next]) && range[0] <= offset; next += 1) open.push(range);
    while ((open.at(-1)?.[1] ?? Infinity) <= offset) open.pop();
    if (open.at(-1)?.[2]) region.coveredBy.push(...coveredBy);
  }
}

/** Such a script may have been built from a changed file, so its coverage is kept. */
const MAY_BE_BUILT = /(^|\/)(vendor|vendored|third[_-]?party|node_modules|dist|templates?)\/|\.min\.js$/;

/** V8's block coverage, taken between tests and traced back through source maps. */
export const v8Coverage: CoverageTool = {
  isCheap: true,

  prepare(run, files) {
    // Bundlers make scripts of data and style sheets too.
    const isOwnSource = (file: string): boolean =>
      grammarFor(file) ? !MAY_BE_BUILT.test(file) : path.extname(file) !== '';
    const others = [...run.files.keys()].filter((file) => !files.includes(file) && isOwnSource(file));
    const settings: V8Settings = { root: run.root, others: others.map((file) => path.join(run.root, file)) };
    run.env.PROBATIVE_COVERAGE = openProbeFolder(run, FOLDER, settings);
    addToVariable(
      run,
      'NODE_OPTIONS',
      `--require ${JSON.stringify(toPosix(assetPath('probes', 'v8-coverage.cjs')))}`,
    );
  },

  read(run, files, tests) {
    const logs = readProbeLogs<V8Record>(run, FOLDER);
    const endsOpen = (log: V8Record[]): boolean =>
      log.findLast(({ type }) => type === 'open' || type === 'whole')?.type === 'open';
    const loaded = new Set(
      logs.flat().flatMap((record) => ('file' in record ? relativeInside(run.root, record.file) : [])),
    );
    // A process that was killed, or tests that ran in a browser, may have run anything.
    const isWhole = !logs.some(endsOpen) && tests.every(({ file }) => !grammarFor(file) || loaded.has(file));
    if (!isWhole || logs.length === 0) return NOT_MEASURED;

    const regions = new Map<string, Region[]>(files.map((file) => [file, []]));
    const traced = new Map<string, Point[] | undefined>();
    let hasUntracedOutput = false;
    for (const log of logs) {
      const scripts = new Map<string, Point[] | undefined>();
      for (const record of log) {
        if (record.type === 'ranges')
          markCovered(scripts.get(record.id) ?? [], record.ranges, coveringTestsNamed(record.tests, run));
        if (record.type !== 'script') continue;
        const key = `${record.file}\n${record.text}`;
        if (!traced.has(key)) {
          const points = pointsOf(record, run, files)?.sort((a, b) => a.offset - b.offset);
          traced.set(key, points);
          for (const { file, region } of points ?? []) regions.get(file)?.push(region);
          if (!points && !regions.delete(relativeInside(run.root, record.file) ?? ''))
            hasUntracedOutput = true;
        }
        scripts.set(record.id, traced.get(key));
      }
    }
    if (hasUntracedOutput) return NOT_MEASURED;
    for (const [file, own] of regions)
      if (own.length === 0 && !loaded.has(file)) regions.set(file, NEVER_LOADED);
    return { regions };
  },
};
