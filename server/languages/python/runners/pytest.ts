import { pythonProgram } from '../replay/invocation';
import { probedRunner } from '../../../lab/runners/events';
import { withoutFlags } from '../../../shell/flags';

const RUNS_NOTHING =
  /^(-h|--help|-V|--version|--co|--collect-?only|--fixtures|--markers|--setup-(only|plan))$/;
const NOT_REPEATED =
  /^(-f|--looponfail|--pdb|--trace|--snapshot-update|--force-regen|--regen-all|--inline-snapshot=.*|--testmon\S*)$/;

const WATCHER = /^(ptw|pytest[-_]watch(er)?)$/;
const isWatcher = (argv: string[]): boolean => WATCHER.test(pythonProgram(argv)[0] ?? '');

/** The command that a watcher runs. pytest-watch passes on what follows `--`, and pytest-watcher what follows its path. */
function watchedCommand(argv: string[]): string[] {
  const args = pythonProgram(argv).slice(1);
  const own = withoutFlags(args, /^--(now|clear)$/, /^--(delay|(ignore-)?patterns)$/);
  const passed = args.includes('--')
    ? args.slice(args.indexOf('--') + 1)
    : own[0]?.startsWith('-')
      ? []
      : own.slice(1);
  const program = argv.slice(0, argv.length - args.length);
  return [...program.map((word) => word.replace(/(ptw|pytest[-_]watch(er)?)$/, 'pytest')), ...passed];
}

export const pytest = probedRunner('pytest', 'pytest', {
  matches(argv) {
    const [program = '', ...args] = pythonProgram(argv);
    if (isWatcher(argv)) return !args.some((arg) => RUNS_NOTHING.test(arg) || arg.startsWith('--runner'));
    return /^py\.?test(-[\d.]+)?$/.test(program) && !args.some((arg) => RUNS_NOTHING.test(arg));
  },
  watches: (argv) => isWatcher(argv) || argv.includes('--looponfail') || argv.includes('-f'),
  repeatable: (argv) =>
    (isWatcher(argv) ? watchedCommand(argv) : argv).filter((arg) => !NOT_REPEATED.test(arg)),
  interruptedStatus: 2,
  // It reports the line of a test's first decorator.
  roughLinesIn: /./,
  sharesProcess: true,
  selectsFiles: true,
  reloads: { files: /\.py$/, startsAfresh: true },
});
