// Probes bundle this file too, so it imports nothing but types.
import type { Word } from './words';

export interface SplitArguments {
  /** The words that are neither options nor their values. */
  operands: Word[];
  /** Each option's values by its name as typed, such as `--registry`. An option without a value has none. */
  options: Map<string, Word[]>;
}

/**
 * Sorts words into options and operands. `valued` names the options that take the next word as their value.
 * With `stopAtOperand`, all from the first operand on are operands, as for a command that runs another.
 */
export function splitArguments(
  args: Word[],
  valued: ReadonlySet<string> | RegExp,
  stopAtOperand = false,
): SplitArguments {
  const operands: Word[] = [];
  const options = new Map<string, Word[]>();
  const takesValue = (name: string): boolean =>
    valued instanceof RegExp ? valued.test(name) : valued.has(name);
  const rest = [...args];
  for (let word = rest.shift(); word; word = rest.shift()) {
    if (word.value === '--') operands.push(...rest.splice(0));
    else if (!/^-./.test(word.value)) operands.push(word, ...(stopAtOperand ? rest.splice(0) : []));
    else {
      const [name = ''] = word.value.split('=', 1);
      const value = name === word.value ? takesValue(name) && rest.shift() : tailOf(word, name.length + 1);
      options.set(name, [...(options.get(name) ?? []), ...(value ? [value] : [])]);
    }
  }
  return { operands, options };
}

function tailOf(word: Word, skipped: number): Word {
  return {
    ...word,
    text: word.text.slice(skipped),
    value: word.value.slice(skipped),
    start: word.start + skipped,
  };
}

/** `args` without the flags that `bare` matches, and those that `valued` matches along with their values. */
export function withoutFlags(args: string[], bare: RegExp | undefined, valued?: RegExp): string[] {
  const nameOf = (arg: string): string => arg.replace(/=.*/s, '');
  return args.filter((arg, at) => {
    const previous = args[at - 1] ?? '';
    const isValue = !previous.includes('=') && valued?.test(previous);
    return !isValue && !bare?.test(nameOf(arg)) && !valued?.test(nameOf(arg));
  });
}

/** The last value given to a flag, as `--flag value` or `--flag=value`. */
export function flagValue(args: string[], flag: RegExp): string | undefined {
  const values = args.map((arg, at) => {
    const [name = '', ...value] = arg.split('=');
    if (!flag.test(name)) return undefined;
    return value.length > 0 ? value.join('=') : args[at + 1];
  });
  return values.filter((value) => value !== undefined).pop();
}
