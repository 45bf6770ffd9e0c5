import type { Word } from '../../shell/words';
import type { Range, TextRange } from '../../formats/positions';
import type { PackageUse } from '../reference';
import { notAsked } from '../registry/question';

/** One command of a script or a terminal line, or one that it starts: `sudo uv run pip` gives three. */
export interface ProgramCall {
  /** The base name in lower case, without `.exe` or `.cmd`: `pip3` for `.venv/bin/pip3`. */
  program: string;
  args: Word[];
  /** Variables set before the command or exported earlier in the script. They count as the workspace's settings. */
  variables: Record<string, string>;
  /** Where it runs, from the project's root, after any `cd`. */
  folder: string;
  /** The commands before it in the same file, which may have configured a registry or installed a tool. */
  earlier: readonly ProgramCall[];
}

/** Where `part` of a word's value was typed; the whole word if quoting hides it. */
export function rangeIn(word: Word, part: string = word.value): Range {
  const at = word.text.indexOf(part);
  if (at < 0) return { start: word.start, end: word.start + word.text.length };
  return { start: word.start + at, end: word.start + at + part.length };
}

/** The version that ends a word such as `name@1.2`. */
export function versionIn(word: Word, text: string): TextRange {
  const start = rangeIn(word, `@${text}`).start + 1;
  return { start, end: start + text.length, text };
}

/** A script or a document can name any host, so a registry that a command chooses is asked only if it is configured too. */
export function chosenByCommand(
  use: PackageUse,
  what: string,
  isConfigured?: () => Promise<boolean>,
): PackageUse {
  const refusal = [notAsked(`the command chooses ${what} of its own`)];
  return { ...use, lookUp: async (ask) => ((await isConfigured?.()) ? use.lookUp(ask) : refusal) };
}
