import path from 'node:path';
import { readText } from '../../../platform/files';
import { relativeInside } from '../../../platform/paths';
import { programName } from '../../../shell/wrappers';
import { readGoRun, type GoRun, type GoTest, type PackageRun } from './go-events';
import { goTestArguments, gotestsumAsGo } from './probes/shared/go-tool';
import { joinReports, relayed, relayLogs, type RelayLog } from '../../../lab/runners/relay';
import type { LoadError, ReportedTest, Runner, RunnerReport, RunSetup } from '../../../lab/runners/runner';
import { flagValue } from '../../../shell/flags';
import { parseModFile } from '../formats/go-mod';

const folderOf = (file: string): string => file.slice(0, Math.max(0, file.lastIndexOf('/')));

/** Finds a package's folder and a test's file, neither of which `go test` reports. */
class PackageLayout {
  private readonly modules: { name: string; folder: string }[] = [];
  private readonly testFiles = new Map<string, string[]>();

  constructor(private readonly run: RunSetup) {
    for (const file of run.files.keys()) {
      const folder = folderOf(file);
      if (file.endsWith('_test.go')) this.testFiles.set(folder, [...this.testFilesIn(folder), file]);
      const name = /(^|\/)go\.mod$/.test(file) && parseModFile(this.read(file)).module;
      if (name) this.modules.push({ name, folder });
    }
    this.modules.sort((a, b) => b.name.length - a.name.length || a.folder.length - b.folder.length);
  }

  private read(file: string): string {
    return readText(path.join(this.run.root, file)) ?? '';
  }

  testFilesIn(folder: string): string[] {
    return this.testFiles.get(folder) ?? [];
  }

  folderOf(importPath: string, { cwd, args }: RelayLog): string {
    const module = this.modules.find(({ name }) => `${importPath}/`.startsWith(`${name}/`));
    if (module)
      return folderOf(
        path.posix.join(module.folder, importPath.slice(module.name.length), '_').replace(/^\//, ''),
      );
    // Files named on the command line form a package with no path.
    const named = path.dirname(args.find((arg) => arg.endsWith('.go')) ?? '_');
    return (
      relativeInside(
        this.run.root,
        path.resolve(cwd, importPath.startsWith('_/') ? importPath.slice(1) : named),
      ) ?? ''
    );
  }

  /** The file of each top-level function among a folder's tests. */
  functionsIn(folder: string): Map<string, string> {
    const functions = this.testFilesIn(folder).flatMap((file) =>
      [...this.read(file).matchAll(/^func\s+([\p{L}\p{N}_]+)\s*\(/gmu)].map(
        ([, name = '']) => [name, file] as const,
      ),
    );
    return new Map(functions.reverse());
  }

  /** The methods of testify suites among a folder's tests, each with the functions that name its suite. */
  suiteMethodsIn(folder: string): { name: string; file: string; starters: string[] }[] {
    const texts = this.testFilesIn(folder).map((file) => ({ file, text: this.read(file) }));
    const starters = texts.flatMap(({ text }) => [...text.matchAll(/^func (Test\w*)\((?:.*\}$|[^]*?^\})/gm)]);
    return texts.flatMap(({ file, text }) =>
      [...text.matchAll(/^func \((?:\w+ )?\*?(\w+)[^)]*\) (Test\w*)\(/gm)].map(([, suite, name = '']) => ({
        name,
        file,
        starters: starters.flatMap(([body, starter = '']) =>
          new RegExp(`\\b${suite}\\b`).test(body) ? starter : [],
        ),
      })),
    );
  }
}

/** The go command names files from where it runs. */
function fromRoot(text: string, cwd: string, root: string): string {
  return text.replace(
    /^(\S[^:\n]*\.\w+)(?=:\d+[:\s])/gm,
    (file) => relativeInside(root, path.resolve(cwd, file)) ?? file,
  );
}

function buildOutput(name: string, { failedBuild }: PackageRun, { builds, text }: GoRun): string {
  const sections = text.split(/^(?=# [^[])/m);
  const own = sections.filter((section) => /^# (\S+?)(_test)?\s/.exec(section)?.[1] === name);
  return builds.get(failedBuild ?? name) ?? (own.join('') || text);
}

/** A selected subtest whose parent failed before starting it has failed with it. */
function neverStarted(tested: PackageRun, files: string[], { only = [] }: RunSetup): ReportedTest[] {
  return only.flatMap(({ file, titles, id = '' }) => {
    const message = files.includes(file) ? tested.failureBefore(id) : undefined;
    return message === undefined ? [] : { file, titles, id, name: id, outcome: 'failed', message };
  });
}

/** The tests with their files. A function that only starts a suite is no test, unless it fails by itself. */
function placed(tests: GoTest[], folder: string, layout: PackageLayout): ReportedTest[] {
  const functions = layout.functionsIn(folder);
  const methods = tests.some(({ titles }) => titles[1]?.startsWith('Test'))
    ? layout.suiteMethodsIn(folder)
    : [];
  const methodOf = ({ titles: [starter = '', name] }: GoTest): (typeof methods)[number] | undefined => {
    const named = methods.filter((method) => method.name === name);
    return named.find(({ starters }) => starters.includes(starter)) ?? named[0];
  };
  const inSuites = tests.filter(methodOf);
  const isStarter = ({ titles, outcome }: GoTest): boolean => {
    const own = titles.length === 1 ? inSuites.filter((test) => test.titles[0] === titles[0]) : [];
    return (
      own.length > 0 &&
      (outcome === 'passed' || own.some((test) => /^(failed|unfinished)$/.test(test.outcome)))
    );
  };
  return tests
    .filter((test) => !isStarter(test))
    .map((test) => ({
      ...test,
      file: methodOf(test)?.file ?? functions.get(test.titles[0] ?? '') ?? folder,
    }));
}

function reportOf(log: RelayLog, layout: PackageLayout, run: RunSetup): RunnerReport {
  const goRun = readGoRun(log.lines);
  const cwd = path.resolve(log.cwd, flagValue(log.args, /^-C$/) ?? '');
  let tests: ReportedTest[] = [];
  const loadErrors: LoadError[] = [];
  for (const [name, tested] of goRun.packages) {
    const scope = layout.folderOf(name, { ...log, cwd });
    const files = layout.testFilesIn(scope);
    if (tested.hasStartedTests) {
      tests = tests.concat(placed(tested.tests(), scope, layout), neverStarted(tested, files, run));
    } else if (tested.hasFailedToBuild) {
      const message = fromRoot(buildOutput(name, tested, goRun), cwd, run.root);
      // What vet objects to compiles all the same, so these tests are left for a rerun without it.
      if (!/^# \[/m.test(message)) loadErrors.push({ scope, files, message });
    } else if (tested.hasFailed) {
      loadErrors.push({ scope, files, message: tested.output });
    }
  }
  const hasNotStarted = goRun.packages.size === 0 && /^go: (?!warning)|\.go:\d+:/m.test(goRun.text);
  if (hasNotStarted) loadErrors.push({ scope: '', message: fromRoot(goRun.text, cwd, run.root) });
  return { tests, loadErrors };
}

function asGoTest([program = '', ...args]: string[]): string[] | undefined {
  const name = programName(program);
  const isSummary = name === 'gotestsum' && !args.some((arg) => /^(tool|--help|--version)$/.test(arg));
  if (!isSummary && !/^(go[\d.]*|richgo|gotip)$/.test(name)) return undefined;
  const own = goTestArguments(isSummary ? gotestsumAsGo(args) : args);
  return own && [isSummary || name === 'richgo' ? 'go' : program, ...own];
}

export const goTest: Runner = {
  name: 'go test',
  matches: (argv) => asGoTest(argv) !== undefined,
  repeatable: (argv) => asGoTest(argv) ?? argv,
  ...relayed('go', ['go', 'gotestsum']),
  collect(run) {
    const layout = new PackageLayout(run);
    return joinReports(relayLogs(run, 'go').map((log) => reportOf(log, layout, run)));
  },
  sharesProcess: true,
};
