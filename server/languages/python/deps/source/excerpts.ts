import { excerptOf, type Excerpt } from '../../../../deps/embedded/excerpt';
import { readJson } from '../../../../formats/json';
import { itemsAt, nodeAt, stringAt, type DataNode } from '../../../../formats/tree';
import { problem, type EmbeddedScript, type Problem } from '../../../../deps/reference';
import { dropStart, linesOf, type Piece } from '../../../../formats/lines';

/** Python code lifted out of a text, and the shell commands beside it. */
export interface Code extends Omit<Excerpt, 'language'> {
  scripts: EmbeddedScript[];
}

const SHELL_CELL = /^\s*%%(bash|sh|system|script +(ba)?sh)\b/;
const FOREIGN_CELL = /^\s*%%(?!time|capture|prun|debug)/;
const SHELL_LINE = /^[ \t]*(?:!|%(?=pip|uv|conda|mamba))((?:\\\r?\n|[^\r\n])*)/gm;
const ESCAPES: Record<string, string> = { n: '\n', r: '\r', t: '\t', b: ' ', f: ' ' };

/** The `!command` and `%pip` lines of a notebook's code. */
function shellLines(text: string): EmbeddedScript[] {
  return [...text.matchAll(SHELL_LINE)].map(({ 0: line, 1: command = '', index }) => ({
    type: 'script',
    text: command.replace(/^\{sys\.executable\}/, (hole) => 'python'.padStart(hole.length)),
    start: index + line.length - command.length,
  }));
}

/** The script with each character as far from its start as it is in the notebook, where escapes take more room. */
function aligned({ text, start }: EmbeddedScript, locate: Excerpt['locate']): EmbeddedScript {
  const joined = text.replace(/\\\r?\n/g, (continuation) => ' '.repeat(continuation.length));
  const spread = joined
    .split('')
    .reduce((done, char, at) => done.padEnd(locate(start + at) - locate(start)) + char, '');
  return { type: 'script', text: spread, start: locate(start) };
}

/** A cell's text, with the notebook's offset of each character. */
function cellText(cell: DataNode, notebook: string): { text: string; offsets: number[] } {
  const source = nodeAt(cell, 'source') ?? nodeAt(cell, 'input');
  const offsets: number[] = [];
  let text = '';
  for (const { start, end } of source?.items ?? (source ? [source] : [])) {
    for (const { 0: typed, index } of notebook.slice(start, end).matchAll(/\\u[\da-f]{4}|\\.|[^]/gi)) {
      const escaped = typed.length > 2 ? String.fromCharCode(parseInt(typed.slice(2), 16)) : typed[1];
      text += typed.length === 2 ? (ESCAPES[escaped ?? ''] ?? escaped) : (escaped ?? typed);
      offsets.push(start + index);
    }
  }
  return { text: `${text}\n`, offsets: [...offsets, (offsets.at(-1) ?? cell.start) + 1] };
}

/** The code cells as one program. Nothing for another language's notebook. */
export function notebookCode(notebook: string): Code | Problem | undefined {
  const { root, fault } = readJson(notebook);
  if (fault) {
    const message = `This notebook can't be read (${fault.message}), so it was not checked.`;
    return problem({ start: fault.offset, end: fault.offset + 1 }, 'unverified', 'notebook', message);
  }
  const metadata = nodeAt(root, 'metadata');
  const language =
    stringAt(metadata, 'language_info', 'name') ?? stringAt(metadata, 'kernelspec', 'language');
  if (!/python/i.test(language ?? 'python')) return undefined;
  const cells = [root, ...itemsAt(root, 'worksheets')].flatMap((sheet) => itemsAt(sheet, 'cells'));
  const scripts: EmbeddedScript[] = [];
  const offsets: number[][] = [];
  let text = '';
  for (const cell of cells.filter((one) => stringAt(one, 'cell_type') === 'code')) {
    const own = cellText(cell, notebook);
    if (SHELL_CELL.test(own.text))
      scripts.push({ type: 'script', text: own.text.replace('%%', '##'), start: text.length });
    text += FOREIGN_CELL.test(own.text) ? own.text.replace(/./g, ' ') : own.text;
    offsets.push(own.offsets);
  }
  const places = offsets.flat();
  const locate = (offset: number): number => places[offset] ?? notebook.length;
  return {
    text,
    locate,
    scripts: [...scripts, ...shellLines(text)].map((script) => aligned(script, locate)),
  };
}

/** A code block's program. Of an interactive session, that is what was typed at the prompts. */
export function snippetCode(text: string): Code {
  const prompt = /^\s*(>>>|\.\.\.:?|In \[\d*\]:)( |$)/;
  if (!/^\s*(>>>|In \[\d*\]:) /m.test(text))
    return { text, locate: (offset) => offset, scripts: shellLines(text) };
  const typed = linesOf(text).flatMap((line): Piece[] => {
    const length = prompt.exec(line.text)?.[0].length;
    return length ? [dropStart(line, length)] : [];
  });
  return { ...excerptOf(typed), scripts: [] };
}
