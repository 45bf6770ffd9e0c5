import type { Word } from '../../shell/words';
import type { Range } from '../reference';

/** One command of a script or a terminal line, with `sudo`, `env`, `time` and the like taken off. */
export interface Invocation {
  /** The base name in lower case, without `.exe` or `.cmd`: `pip3` for `.venv/bin/pip3`. */
  program: string;
  args: Word[];
  /** Variables set before the command or exported earlier in the script. They count as the workspace's settings. */
  variables: Record<string, string>;
  /** Where it runs, from the project's root, after any `cd`. */
  folder: string;
  /** The commands before it in the same file, which may have configured a registry or installed a tool. */
  earlier: readonly Invocation[];
}

export interface Arguments {
  /** The words that are neither options nor their values. */
  operands: Word[];
  /** Each option's values by its name as typed, such as `--registry`. An option without a value has none. */
  options: Map<string, Word[]>;
}

/**
 * Sorts words into options and operands. `valued` names the options that take the next word as their value.
 * With `stopAtOperand`, all from the first operand on are operands, as for a command that runs another.
 */
export function splitArguments(args: Word[], valued: ReadonlySet<string>, stopAtOperand = false): Arguments {
  const operands: Word[] = [];
  const options = new Map<string, Word[]>();
  const rest = [...args];
  for (let word = rest.shift(); word; word = rest.shift()) {
    if (word.value === '--') operands.push(...rest.splice(0));
    else if (!/^-./.test(word.value)) operands.push(word, ...(stopAtOperand ? rest.splice(0) : []));
    else {
      const [name = ''] = word.value.split('=', 1);
      const value = name === word.value ? valued.has(name) && rest.shift() : tailOf(word, name.length + 1);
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

/** Where `part` of a word's value was typed; the whole word if quoting hides it. */
export function rangeIn(word: Word, part: string = word.value): Range {
  const at = word.text.indexOf(part);
  if (at < 0) return { start: word.start, end: word.start + word.text.length };
  return { start: word.start + at, end: word.start + at + part.length };
}
