import path from 'node:path';
import { namesIn, readText } from '../../../platform/files';
import { relativeInside, toPosix } from '../../../platform/paths';
import { findProgram, prependToPath } from '../../../platform/programs';
import { writeShim } from '../../../platform/shims';
import { escapeRegExp } from '../../../platform/text';
import { readJUnit, type JUnitCase } from '../../../lab/runners/junit-xml';
import type { Runner, RunSetup, TestIdentity } from '../../../lab/runners/runner';
import { quote } from '../../../shell/words';

/** One call of the runtime's test command. */
export interface ShimmedCall {
  cases: JUnitCase[];
  output: string;
  /** A path that it printed, as one from the project's root. */
  fromRoot: (file: string) => string;
}

/** A pattern for the tests' titles at this depth, counted from the end when negative. */
export const titlePattern = (tests: TestIdentity[], depth: number): string =>
  `(${[...new Set(tests.map(({ titles }) => escapeRegExp(titles.at(depth) ?? '')))].join('|')})$`;

/**
 * For a runtime that loads no probe. A shim on PATH, which reaches it inside scripts too, keeps each call's output and
 * gives it `flags`: shell text in which `$report` is the file for its JUnit XML.
 */
export function shimmed(
  program: string,
  flags: (run: RunSetup) => string,
): Pick<Runner, 'prepare' | 'arguments'> {
  const starter = ({ scratch }: RunSetup): string => toPosix(path.join(scratch, program, 'start'));
  return {
    prepare(run) {
      const folder = path.join(run.scratch, program);
      const isTests = `case "$1 $2" in test\\ * | task\\ test*) ;; *) exec "$program" "$@" ;; esac`;
      writeShim(
        starter(run),
        `program=$1; shift
[ -z "$PROBATIVE_INSIDE_TESTS" ] || exec "$program" "$@"
${isTests}
export PROBATIVE_INSIDE_TESTS=1 NO_COLOR=1
call=${quote(toPosix(folder))}/$$ && report=$call.xml
{ pwd -W 2>/dev/null || pwd -P; } > "$call.log"
{ if [ "$1" = test ]; then shift; "$program" test ${flags(run)} "$@"; else "$program" "$@" ${flags(run)}; fi 2>&1; echo $? > "$call.status"; } | tee -a "$call.log"
exit "$(cat "$call.status")"`,
      );
      const real = findProgram(program, run.env);
      if (!real) return;
      writeShim(
        path.join(folder, 'bin', program),
        `exec ${quote(starter(run))} ${quote(toPosix(real))} "$@"`,
      );
      prependToPath(run.env, path.join(folder, 'bin'));
    },
    arguments: (argv, run) =>
      argv[0] === program && findProgram(program, run.env) ? argv : [starter(run), ...argv],
  };
}

export function shimmedCalls(run: RunSetup, program: string): ShimmedCall[] {
  const folder = path.join(run.scratch, program);
  return namesIn(folder)
    .filter((name) => name.endsWith('.log'))
    .map((name) => {
      const [cwd = '', ...lines] = (readText(path.join(folder, name)) ?? '').split(/\r?\n/);
      return {
        cases: readJUnit(readText(path.join(folder, name.replace(/log$/, 'xml')))) ?? [],
        output: lines.join('\n'),
        fromRoot: (file) => relativeInside(run.root, path.resolve(cwd, file)) ?? file,
      };
    });
}
