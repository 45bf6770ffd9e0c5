import path from 'node:path';
import { relativeInside } from '../../../platform/paths';
import { programName } from '../../../shell/wrappers';
import { CrateFiles } from './cargo-files';
import { binaryId, nextestResults } from './cargo-nextest';
import { readCargoRun, type CargoRun, type HarnessTest, type TargetRun } from './cargo-output';
import {
  DOCTEST_ID,
  runsCargoTests,
  TARGET_ID,
  type CargoMessage,
  type CompilerSpan,
} from './probes/shared/cargo-tool';
import { joinReports, relayed, relayLogs, type RelayLog } from '../../../lab/runners/relay';
import type { ReportedTest, Runner, RunnerReport, RunSetup } from '../../../lab/runners/runner';

const DOCTEST_NAME = /^(.+?) - (?:(.+) )?\(line (\d+)\)$/;

/** The title under which the doctests of an item are found in its file. */
export const doctestTitle = (item: string): string => `${item} (doctest)`.trim();

const outermost = (span: CompilerSpan): CompilerSpan =>
  span.expansion ? outermost(span.expansion.span) : span;

/** Each error on one line, placed where the macro that holds it was called. */
function compilerErrors({ messages }: CargoRun, files: CrateFiles): string[] {
  const lines = messages.flatMap(({ message, manifest_path }) => {
    const span = message?.spans.find(({ is_primary }) => is_primary);
    if (message?.level !== 'error') return [];
    if (!span) return /^aborting due to/.test(message.message) ? [] : message.rendered.trimEnd();
    const { file_name, line_start, column_start } = outermost(span);
    const code = message.code ? `[${message.code.code}]` : '';
    const words = `${message.message}${span.label ? `: ${span.label}` : ''}`.replaceAll('\n', ' ');
    return `${files.inWorkspace(file_name, manifest_path)}:${line_start}:${column_start}: error${code}: ${words}`;
  });
  return [...new Set(lines)];
}

/** A doctest's own name holds its line, which moves with the fix. Its place among the item's doctests does not. */
function doctests(
  tests: HarnessTest[],
  artifact: CargoMessage | undefined,
  files: CrateFiles,
): ReportedTest[] {
  const named = tests.map((test) => {
    const [, written = '', item = '', line] = DOCTEST_NAME.exec(test.name) ?? [];
    return {
      ...test,
      file: files.inWorkspace(written, artifact?.manifest_path),
      line: Number(line ?? 1),
      titles: [doctestTitle(item.replace(/.*::/, ''))],
      name: `${written} - ${doctestTitle(item)}`,
      // Rustdoc splits a filter at spaces.
      id: DOCTEST_ID + (item || written).replace(/.* /, ''),
    };
  });
  return named.sort((a, b) => a.line - b.line);
}

function placed(test: HarnessTest, crateRoot: string, files: CrateFiles): ReportedTest {
  const titles = test.name.split('::');
  return { ...test, id: test.name, titles, file: files.ofModule(crateRoot, titles.slice(0, -1)) };
}

function testsOf(
  target: TargetRun,
  hasEnded: boolean,
  { messages }: CargoRun,
  files: CrateFiles,
): ReportedTest[] {
  const artifact = messages.find(({ executable, target: built }) =>
    target.executable
      ? path.basename(executable ?? '') === path.basename(target.executable)
      : built?.doctest && built.name.replaceAll('-', '_') === target.documentedCrate?.replaceAll('-', '_'),
  );
  if (target.documentedCrate) return doctests(target.tests(), artifact, files);
  const crateRoot = files.fromRoot(artifact?.target?.src_path ?? '');
  if (!target.usesHarness) {
    const name = artifact?.target?.name ?? crateRoot;
    const outcome = target.hasFailed ? 'failed' : hasEnded ? 'passed' : 'unfinished';
    const message = target.hasFailed ? target.text : undefined;
    return [{ file: crateRoot, line: 1, titles: [name], id: TARGET_ID + name, outcome, message }];
  }
  return target.tests().map((test) => placed(test, crateRoot, files));
}

function nextestTests({ preamble, messages }: CargoRun, files: CrateFiles): ReportedTest[] {
  const built = messages.filter(({ executable }) => executable);
  const roots = new Map(
    built.map((artifact) => [binaryId(artifact), files.fromRoot(artifact.target?.src_path ?? '')]),
  );
  // Tests of one name and file, as in a module of both a library and a program, are told apart by their order.
  return nextestResults(preamble)
    .sort((a, b) => a.binary.localeCompare(b.binary))
    .map(({ binary, ...test }) => placed(test, roots.get(binary) ?? '', files));
}

function reportOf(log: RelayLog, files: CrateFiles): RunnerReport {
  const run = readCargoRun(log.lines);
  if (/^ +Starting \d+ tests? across/m.test(run.preamble))
    return { tests: nextestTests(run, files), loadErrors: [] };
  const tests = run.targets.flatMap((target) =>
    testsOf(target, log.hasEnded || target !== run.targets.at(-1), run, files),
  );
  // Cargo runs nothing unless all of it builds.
  const isUnbuilt = run.targets.length === 0 && /^error\b/m.test(run.preamble);
  const message = isUnbuilt ? [...compilerErrors(run, files), run.preamble].join('\n') : undefined;
  return { tests, loadErrors: message === undefined ? [] : [{ scope: '', message }] };
}

/** The user's own files that were built into a run, as when a crate outside the project depends on one inside it. */
export function builtFromProject(run: RunSetup): string[] {
  const manifests = relayLogs(run, 'cargo')
    .flatMap(({ lines }) => readCargoRun(lines).messages)
    .flatMap(({ manifest_path }) =>
      manifest_path && relativeInside(run.root, manifest_path) === undefined ? manifest_path : [],
    );
  const folders = [...new Set(manifests)].flatMap(
    (file) => relativeInside(run.projectView, path.dirname(file)) ?? [],
  );
  return folders.flatMap((folder) =>
    [...run.files.keys()]
      .filter((file) => !folder || file.startsWith(`${folder}/`))
      .map((file) => path.join(run.projectRoot, file)),
  );
}

export const cargoTest: Runner = {
  name: 'cargo test',
  matches: ([program, ...args]) => programName(program) === 'cargo' && runsCargoTests(args),
  ...relayed('cargo'),
  collect(run) {
    const files = new CrateFiles(run.root);
    return joinReports(relayLogs(run, 'cargo').map((log) => reportOf(log, files)));
  },
  sharesProcess: true,
};
