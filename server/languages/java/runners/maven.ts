import path from 'node:path';
import { readText } from '../../../platform/files';
import { keptPartOf } from '../../../shell/probe-variables';
import { programName } from '../../../shell/wrappers';
import { modulesIn, narrowedBuild, type Module } from '../replay/reactor';
import { jvmReport, selectedMethods, type JvmCase } from './junit-jvm';
import { readJUnit } from '../../../lab/runners/junit-xml';
import { freshFiles } from '../../../lab/runners/report-files';
import type { Runner, RunSetup } from '../../../lab/runners/runner';

const RUNS_TESTS =
  /^(test|package|verify|install|deploy|integration-test|\S*(surefire|failsafe)\S*:(integration-)?test(@\S+)?)$/;
const SKIPS_TESTS = /^-D(skipTests|maven\.test\.skip)(=true)?$/;
const OUTWARD =
  /^(-U|--update-snapshots|site-deploy|(release|deploy|install|sonar|jib|docker|coveralls|versions):\S+)$/;
const INTEGRATION = 'it:';
/** Beyond this many tests, their classes are named, which keeps the command short. */
const MOST_NAMED = 60;

/** As system properties these reach Maven through any wrapper. */
const PROPERTIES = [
  'maven.install.skip=true',
  'maven.deploy.skip=true',
  'maven.build.cache.enabled=false',
  'failIfNoTests=false',
  'surefire.failIfNoSpecifiedTests=false',
  'failsafe.failIfNoSpecifiedTests=false',
  'it.failIfNoSpecifiedTests=false',
  'trimStackTrace=false',
];
const OPTIONS = ['--offline', '--batch-mode', '--fail-at-end'];

function patternFor(ids: string[]): string {
  const classes = [...selectedMethods(ids)];
  // Surefire before 2.19 can't mix whole classes with methods.
  const isWhole = ids.length > MOST_NAMED || classes.some(([, methods]) => methods.length === 0);
  return (
    classes.map(([name, methods]) => (isWhole ? name : `${name}#${methods.join('+')}`)).join(',') ||
    'NoTestAtAll'
  );
}

function selection({ only = [] }: RunSetup): string[] {
  const ids = only.map(({ id = '' }) => id);
  const integration = ids
    .filter((id) => id.startsWith(INTEGRATION))
    .map((id) => id.slice(INTEGRATION.length));
  const unit = ids.filter((id) => !id.startsWith(INTEGRATION));
  return [`-Dtest=${patternFor(unit)}`, `-Dit.test=${patternFor(integration)}`];
}

export function reportsOf(run: RunSetup, { folder }: Module): { text: string; kind: string }[] {
  return Object.entries({ 'surefire-reports': '', 'failsafe-reports': INTEGRATION }).flatMap(
    ([reports, kind]) =>
      freshFiles(run, path.join(run.root, folder, 'target', reports), /^TEST-.*\.xml$/).map((file) => ({
        text: readText(file) ?? '',
        kind,
      })),
  );
}

/** The modules whose tests the line asks for. Others may run too, since they are built along with them. */
function askedModules(run: RunSetup): Module[] {
  const asked = run.invocations.map((call) => narrowedBuild(call, run)?.modules);
  return asked.length > 0 && asked.every((each) => each !== undefined)
    ? [...new Set(asked.flat())]
    : modulesIn(run);
}

function casesOf(run: RunSetup, module: Module): JvmCase[] {
  return reportsOf(run, module).flatMap(({ text, kind }) =>
    (readJUnit(text) ?? []).map(({ className, suites, ...test }) => ({
      ...test,
      // Some releases put a display name where the class should be.
      className: /^[\w.$]+$/.test(className) ? className : (suites.at(-1) ?? className),
      module: module.folder,
      kind,
    })),
  );
}

export const maven: Runner = {
  name: 'Maven',
  sharesProcess: true,
  matches: ([program, ...args]) =>
    /^mvn[wd]?$/.test(programName(program)) &&
    args.some((arg) => RUNS_TESTS.test(arg)) &&
    !args.some((arg) => SKIPS_TESTS.test(arg)),
  repeatable: (argv) =>
    argv.filter((arg) => !OUTWARD.test(arg)).map((arg) => (/^(install|deploy)$/.test(arg) ? 'verify' : arg)),

  prepare(run) {
    // A failing test would keep the modules that depend on its own from being tested.
    const properties =
      modulesIn(run).length > 1 ? [...PROPERTIES, 'maven.test.failure.ignore=true'] : PROPERTIES;
    const options = properties.map((property) => ` -D${property}`).join('');
    Object.assign(run.env, {
      // The build's own JVM lives for seconds, too short for the optimising compiler to pay.
      MAVEN_OPTS: `-XX:TieredStopAtLevel=1 ${run.env.MAVEN_OPTS ?? ''}${options}`,
      [keptPartOf('MAVEN_OPTS')]: options,
      MAVEN_ARGS: `${run.env.MAVEN_ARGS ?? ''} --offline`.trim(),
    });
  },
  arguments(argv, run) {
    const call = run.invocations.find((each) => each.argv.join() === argv.join());
    const overruled = run.only?.length
      ? /^(-q|--quiet|-ff|--fail-fast|-D(it\.)?test=.*)$/s
      : /^(-q|--quiet|-ff|--fail-fast)$/;
    return [
      ...argv.filter((arg) => !overruled.test(arg)),
      ...OPTIONS,
      ...(programName(argv[0]) === 'mvnd' ? ['-Dmvnd.noDaemon=true'] : []),
      ...((call && narrowedBuild(call, run)?.options) ?? []),
      ...(run.only?.length ? selection(run) : []),
    ];
  },
  collect(run, output) {
    const cases = askedModules(run).flatMap((module) => casesOf(run, module));
    const report = jvmReport(run, cases, /COMPILATION ERROR|Compilation failure/.test(output) ? output : '');
    const ranNone =
      run.invocations.length > 0 && /BUILD SUCCESS/.test(output) && !/Tests run: [1-9]/.test(output);
    // A class that hangs or ends the JVM leaves no report.
    const wasCutShort =
      run.invocations.length > 0 && / T E S T S/.test(output) && !/BUILD SUCCESS/.test(output);
    return cases.length > 0 || report.loadErrors.length > 0 || ranNone || wasCutShort ? report : undefined;
  },
  isCompiling: (output) =>
    /^\[INFO\] --- \S*(compiler|resources|kotlin)/.test(output.match(/^\[INFO\] --- .*/gm)?.at(-1) ?? ''),
};
