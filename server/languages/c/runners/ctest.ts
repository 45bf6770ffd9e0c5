import { statSync } from 'node:fs';
import path from 'node:path';
import { readText } from '../../../platform/files';
import { escapeRegExp, plainText } from '../../../platform/text';
import { programName } from '../../../shell/wrappers';
import { buildFailure, buildFoldersIn, LAST_TEST_LOG } from './ctest-build';
import { ctestOutputs, ctestResults, googleTestResults, type Result } from './ctest-output';
import { LONGEST_SELECTION } from '../../../lab/runners/probes/shared/relayed-tool';
import type { ReportedTest, Runner, RunSetup } from '../../../lab/runners/runner';
import { flagValue, withoutFlags } from '../../../shell/flags';

/** An id is CTest's name, then this and GoogleTest's name where one CTest test runs many cases. */
const CASE_OF = '\n';
const BUILD_ERROR = /^(CMake Error|\S+:\d+:\d+: (fatal )?error: )|undefined reference to|^Undefined symbols/m;

export const isTestSource = (file: string): boolean =>
  /\.(c|cc|cpp|cxx)$/.test(file) && /(^|[/_.-])(unit)?tests?([/_.-])|[a-z]Tests?\.\w+$/.test(file);

/** Finds where a test is written: its GoogleTest case, the source of its name, or its `add_test`. */
class CTestSources {
  private readonly cases = new Map<string, string>();
  private readonly sources: string[];
  private readonly lists: [file: string, lines: string[]][];

  constructor({ root, files }: RunSetup) {
    const read = (file: string): string => readText(path.join(root, file)) ?? '';
    this.sources = [...files.keys()].filter(isTestSource);
    this.lists = [...files.keys()]
      .filter((file) => file.endsWith('CMakeLists.txt'))
      .map((file) => [file, read(file).split('\n')]);
    for (const file of this.sources)
      for (const [, suite, name] of read(file).matchAll(/\b(?:TYPED_)?TEST(?:_[FP])?\(\s*(\w+)\s*,\s*(\w+)/g))
        this.cases.set(`${suite}.${name}`, file);
  }

  place(name: string): Pick<ReportedTest, 'file' | 'titles' | 'line'> {
    // Parameters are named `Prefix/Suite.Case/0`, and types `Suite/0.Case`.
    const [, suite = '', title = ''] = /(\w+)(?:\/\d+)?\.(\w+)/.exec(name) ?? [];
    const written = this.cases.get(`${suite}.${title}`);
    if (written) return { file: written, titles: [suite, title] };
    const source = this.sources.find((file) => path.posix.parse(file).name === name);
    if (source) return { file: source, titles: [name], line: 1 };
    const declares = new RegExp(String.raw`add_test\(\s*(NAME\s+)?"?${escapeRegExp(name)}["\s]`, 'i');
    const [list] = this.lists.filter(([, lines]) => lines.some((line) => declares.test(line)));
    return { file: list?.[0] ?? '', titles: [name] };
  }
}

function casesOf(result: Result, printed: string, { only }: RunSetup): (Result & { id: string })[] {
  const cases = googleTestResults(printed);
  const isOneCase = cases.length === 1 && result.name.includes(cases[0]?.name.replace(/\/\d+/g, '') ?? '');
  if (cases.length > 0 && !isOneCase)
    return cases.map((each) => ({ ...each, id: result.name + CASE_OF + each.name }));
  // CTest holds back the output of a program that has not ended, so no one case of it can be blamed.
  if (result.outcome === 'unfinished' && only?.some(({ id }) => id?.startsWith(result.name + CASE_OF)))
    return [];
  const message = result.outcome === 'failed' ? `${printed}\n(${result.message})`.trim() : undefined;
  return [{ ...result, message, id: result.name }];
}

const isCtest = ([program, ...args]: string[]): boolean =>
  programName(program) === 'ctest' &&
  !args.some((arg) =>
    /^(-N|-S|-D|--(show-only.*|help.*|version|list-presets|print-labels|script|dashboard))$/.test(arg),
  );

const buildsTestTarget = (argv: string[]): boolean =>
  programName(argv[0]) === 'cmake' &&
  /^(test|check|RUN_TESTS)$/.test(flagValue(argv, /^(-t|--target)$/) ?? '');

export const ctest: Runner = {
  name: 'ctest',
  matches: (argv) => isCtest(argv) || buildsTestTarget(argv),
  repeatable: (argv) =>
    withoutFlags(
      argv,
      /^(-Q|--(quiet|progress|stop-on-failure|rerun-failed))$/,
      /^(-O|--output-(log|junit))$/,
    ),

  prepare({ env, only = [] }) {
    delete env.CTEST_PROGRESS_OUTPUT;
    delete env.GTEST_FAIL_FAST;
    const cases = only.map(({ id }) => id?.split(CASE_OF)[1]);
    const filter = cases.join(':');
    if (filter && cases.every(Boolean) && filter.length < LONGEST_SELECTION) env.GTEST_FILTER = filter;
  },
  arguments(argv, { only = [] }) {
    const names = [...new Set(only.map(({ id = '' }) => escapeRegExp(id.split(CASE_OF)[0] ?? '')))];
    const pattern = `^(${names.join('|')})$`;
    // CMake's regular expressions hold some 30,000 bytes.
    return !isCtest(argv) || names.length === 0 || pattern.length > 20_000
      ? argv
      : [...withoutFlags(argv, undefined, /^(-R|--tests-regex)$/), '-R', pattern];
  },

  collect(run, rawOutput) {
    const output = plainText(rawOutput);
    const results = ctestResults(output);
    const isExpected = run.invocations.length > 0 || results.length > 0 || run.files.has('CMakeLists.txt');
    if (!isExpected) return undefined;
    const folders = buildFoldersIn(run.root);
    const failure =
      buildFailure(run) ?? (results.length === 0 && BUILD_ERROR.test(output) ? output : undefined);
    if (failure !== undefined && folders.length > 0)
      return { tests: [], loadErrors: [{ scope: '', message: failure }] };
    if (results.length === 0)
      return output.includes('No tests were found') ? { tests: [], loadErrors: [] } : undefined;

    const places = [
      ...folders.map((folder) => path.join(run.root, folder)),
      ...(output.match(/(?<=^Test project ).*/gm) ?? []),
    ];
    // A run that was ended leaves its log under a temporary name, beside the one of an earlier state.
    const logs = places
      .flatMap((place) => ['', '.tmp'].map((end) => path.join(place, LAST_TEST_LOG + end)))
      .filter((file) => (statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0) >= run.startedAt)
      .map(readText);
    const outputs = ctestOutputs(logs.join('\n'));
    const sources = new CTestSources(run);
    const tests = results.flatMap((result) => {
      const printed = outputs.get(result.name) ?? '';
      return casesOf(result, printed, run).map((test) => ({ ...test, ...sources.place(test.name) }));
    });
    return { tests, loadErrors: [] };
  },
};
