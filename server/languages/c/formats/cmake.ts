import { wordsIn } from '../../../formats/lines';
import type { Range, TextRange } from '../../../formats/positions';

/** The range runs from its name to its closing bracket. */
export interface CMakeCommand extends Range {
  /** In lower case. */
  name: string;
  /** As typed, with quotes. */
  args: TextRange[];
  /** The arguments without quotes. */
  values: string[];
}

const TOKEN =
  /#\[(=*)\[[^]*?(?:\]\1\]|$)|#.*|\[(=*)\[[^]*?(?:\]\2\]|$)|"(?:[^"\\]|\\[^])*"?|[()]|(?:[^\s()#"\\]|\\.)+/g;

export function commandsIn(text: string): CMakeCommand[] {
  const commands: CMakeCommand[] = [];
  let depth = 0;
  let previous: TextRange = { text: '', start: 0, end: 0 };
  for (const token of wordsIn(text, 0, TOKEN)) {
    if (token.text.startsWith('#')) continue;
    if (token.text === '(' && (depth += 1) === 1)
      commands.push({
        name: previous.text.toLowerCase(),
        args: [],
        values: [],
        start: previous.start,
        end: 0,
      });
    const open = depth > 0 ? commands.at(-1) : undefined;
    if (open) open.end = token.end;
    if (token.text === ')') depth = Math.max(0, depth - 1);
    else if (token.text !== '(') {
      open?.args.push(token);
      open?.values.push(token.text.replace(/^"|"$/g, ''));
    }
    previous = token;
  }
  return commands;
}
