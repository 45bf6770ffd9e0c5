import { pythonProgram } from '../replay/invocation';
import { probedRunner } from '../../../lab/runners/events';

const RUNS_NOTHING =
  /^(-h|--help|-V|--version|--co|--collect-?only|--fixtures|--markers|--setup-(only|plan))$/;
const NOT_REPEATED =
  /^(-f|--looponfail|--pdb|--trace|--snapshot-update|--force-regen|--regen-all|--inline-snapshot=.*|--testmon\S*)$/;

export const pytest = probedRunner('pytest', 'pytest', {
  matches(argv) {
    const [program = '', ...args] = pythonProgram(argv);
    return /^py\.?test(-[\d.]+)?$/.test(program) && !args.some((arg) => RUNS_NOTHING.test(arg));
  },
  watches: (argv) => argv.includes('--looponfail') || argv.includes('-f'),
  repeatable: (argv) => argv.filter((arg) => !NOT_REPEATED.test(arg)),
  interruptedStatus: 2,
  // It reports the line of a test's first decorator.
  roughLinesIn: /./,
  sharesProcess: true,
  selectsFiles: true,
  reloads: /\.py$/,
});
