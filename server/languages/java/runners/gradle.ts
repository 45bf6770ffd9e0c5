import { mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { namesIn, readText, remove } from '../../../platform/files';
import { assetPath, relativeInside } from '../../../platform/paths';
import { programName } from '../../../shell/wrappers';
import { collectEvents } from '../../../lab/runners/events';
import { jvmReport, selectedMethods, type JvmCase } from './junit-jvm';
import { readJUnit } from '../../../lab/runners/junit-xml';
import { freshFiles } from '../../../lab/runners/report-files';
import type { Runner, RunSetup } from '../../../lab/runners/runner';

const FOLDER = 'gradle';
const TEST_TASK = /^(\S*:)?(test\w*(?<!Classes)|(?!clean|compile)\w+Test|check|build)$/;
const VALUED_OPTION = /^(-x|--exclude-task|--tests|-p|--project-dir)$/;
const NOT_REPEATED =
  /^(-t|--continuous|--daemon|--scan|--refresh-dependencies|--write-locks|--debug-jvm|--fail-fast|--(build|configuration)-cache|(\S*:)?(publish\w*|upload\w*|install|release|sonar\w*|jib\w*|bootRun|run))$/;

/** As system properties these reach Gradle through any wrapper. A result from a cache would be no run. */
const PROPERTIES = [
  'org.gradle.daemon=false',
  'org.gradle.caching=false',
  'org.gradle.configuration-cache=false',
  'org.gradle.vfs.watch=false',
  'org.gradle.project.kotlin.compiler.execution.strategy=in-process',
].map((property) => `-D${property}`);

const isTask = (arg: string, at: number, args: string[]): boolean => !VALUED_OPTION.test(args[at - 1] ?? '');
const eventsOf = (run: RunSetup): string => path.join(run.scratch, FOLDER);

function matches([program, ...args]: string[]): boolean {
  const excludesTests = /(^| )(-x|--exclude-task) :?test( |$)/.test(args.join(' '));
  return (
    /^gradlew?$/.test(programName(program)) &&
    !args.some((arg) => /^(-m|--dry-run|-h|--help)$/.test(arg)) &&
    args
      .filter(isTask)
      .some((task) => TEST_TASK.test(task) && !(excludesTests && /(build|check)$/.test(task)))
  );
}

/** The folders whose `build` may hold test results. */
function projectsIn({ files }: RunSetup): string[] {
  const folders = [...files.keys()].flatMap(
    (file) => /^(|.*?\/)(?:src\/|build\.gradle(?:\.kts)?$)/.exec(file)?.[1] ?? [],
  );
  return [...new Set(folders)].map((folder) => folder.slice(0, -1));
}

/** Inside make or the like, Gradle runs without our init script, and its own reports must do. */
function reportedCases(run: RunSetup): JvmCase[] {
  return projectsIn(run).flatMap((module) =>
    freshFiles(run, path.join(run.root, module, 'build', 'test-results'), /^TEST-.*\.xml$/)
      .flatMap((file) => readJUnit(readText(file)) ?? [])
      .map((test) => ({ ...test, module })),
  );
}

export const gradle: Runner = {
  name: 'Gradle',
  sharesProcess: true,
  matches,
  repeatable: (argv) =>
    argv.filter((arg, at) => at === 0 || !isTask(arg, at, argv) || !NOT_REPEATED.test(arg)),

  prepare(run) {
    mkdirSync(eventsOf(run));
    run.env.PROBATIVE_GRADLE = eventsOf(run);
    run.env.GRADLE_OPTS = [run.env.GRADLE_OPTS ?? '', ...PROPERTIES].join(' ').trim();
    const patterns = [...selectedMethods(run.only?.map(({ id = '' }) => id) ?? [])].flatMap(
      ([name, methods]) => (methods.length > 0 ? methods.map((method) => `${name}.${method}`) : name),
    );
    writeFileSync(path.join(eventsOf(run), 'selection'), patterns.join('\n'));
    // Without its results, a test task is not up to date.
    for (const project of projectsIn(run)) {
      const results = path.posix.join(project, 'build/test-results');
      if (namesIn(path.join(run.root, results)).length > 0) remove(path.join(run.root, results));
    }
  },
  arguments: (argv) => [
    ...argv,
    ...['--offline', '--no-daemon', '--continue'].filter((option) => !argv.includes(option)),
    ...PROPERTIES,
    '--init-script',
    assetPath('probes', 'probative.init.gradle'),
  ],
  collect(run, output) {
    const probed = collectEvents(run, FOLDER)?.tests.map(
      ({ file, titles: [className = '', name = ''], ...test }) => ({
        ...test,
        className,
        name,
        module: relativeInside(run.root, path.resolve(run.root, file)) ?? '',
      }),
    );
    const cases = probed ?? reportedCases(run);
    const report = jvmReport(run, cases, /Compilation (failed|error)/.test(output) ? output : '');
    return probed || cases.length > 0 || report.loadErrors.length > 0 ? report : undefined;
  },
  isCompiling: (_output, run) =>
    run.invocations.some(({ runner }) => runner === 'Gradle') &&
    !namesIn(eventsOf(run)).some((name) => name.endsWith('.jsonl')),
};
