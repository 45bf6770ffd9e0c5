import { programName } from '../../../shell/wrappers';

export const INTERPRETER = /^(python[\d.]*[tw]?|py|pypy[\d.]*)$/;
const VALUED_OPTION = /^(-[WX]|--(source|rcfile|include|omit|data-file|context|concurrency))$/;

/** What a command runs once the interpreter and `coverage run` are looked through: a module or file name, then its arguments. */
export function pythonProgram([first, ...args]: string[]): string[] {
  const program = programName(first);
  const isCoverage = /^coverage[\d.-]*$/.test(program) && args[0] === 'run';
  if (!isCoverage && !INTERPRETER.test(program)) return [program, ...args];
  for (let at = Number(isCoverage); at < args.length; at += 1) {
    const arg = args[at] ?? '';
    if (/^-[a-zA-Z]*c$|^-$/.test(arg) && !/^-[WX]/.test(arg)) break;
    const module = /^-[bBdEiIOPqsSuv]*m(.+)/.exec(arg)?.[1];
    if (module) return pythonProgram([module, ...args.slice(at + 1)]);
    if (!arg.startsWith('-')) return pythonProgram(args.slice(at));
    if (VALUED_OPTION.test(arg)) at += 1;
  }
  return [program, ...args];
}
