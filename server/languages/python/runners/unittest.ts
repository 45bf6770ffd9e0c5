import { pythonProgram } from '../replay/invocation';
import { probedRunner } from '../../../lab/runners/events';

export const unittest = probedRunner('unittest', 'unittest', {
  matches(argv) {
    const [program = '', ...args] = pythonProgram(argv);
    const isDjango = /^(manage\.py|django|django-admin(\.py)?)$/.test(program) && args[0] === 'test';
    return (program === 'unittest' || isDjango) && !args.some((arg) => /^(-h|--help)$/.test(arg));
  },
  repeatable: (argv) => argv.filter((arg) => arg !== '--pdb'),
  sharesProcess: true,
});
