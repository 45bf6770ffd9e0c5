import { blank } from '../../formats/mask';
import { dropStart, linesOf, type Piece } from '../../formats/lines';
import { excerptOf, type Excerpt } from './excerpt';
import { readIni } from '../../formats/ini';

/** Groups lines that a backslash continues. */
function logicalLines(lines: Piece[], continues = /\\\s*$/): Piece[][] {
  const groups: Piece[][] = [];
  let isContinued = false;
  for (const line of lines) {
    if (!isContinued) groups.push([]);
    isContinued = continues.test(line.text);
    groups.at(-1)?.push({ ...line, text: line.text.replace(continues, '\\') });
  }
  return groups;
}

/** The lines with each match replaced by text of the same length. */
function masked(lines: Piece[], pattern: RegExp, mask = blank): Piece[] {
  return lines.map((line) => ({ ...line, text: line.text.replace(pattern, mask) }));
}

/** Stands for a word that is filled in later. No package has such a name. */
const asHole = (text: string): string => '%'.repeat(text.length);

export function shellScript(text: string): Excerpt[] {
  return [{ text, locate: (offset) => offset, language: 'sh' }];
}

/** `RUN` in its shell, array and here-document forms, and `ENV` and `ARG` as exports. */
export function dockerfileScripts(text: string): Excerpt[] {
  const lines = linesOf(text).filter((line) => !/^\s*(#|$)/.test(line.text));
  const groups = logicalLines(lines, /^#\s*escape\s*=\s*`/im.test(text) ? /`\s*$/ : undefined);
  const excerpts: Excerpt[] = [];
  for (let group = groups.shift(); group?.[0]; group = groups.shift()) {
    const [first, ...rest] = group;
    const [opening, keyword] = /^\s*(?:ONBUILD\s+)?(RUN|ENV|ARG)\s+(?:--\S+\s+)*/i.exec(first.text) ?? [];
    if (!opening) continue;
    const head = dropStart(first, opening.length);
    const delimiter = /^<<-?["']?(\w+)["']?\s*(?:(?:ba)?sh\s*)?$/.exec(head.text)?.[1];
    if (keyword?.toUpperCase() !== 'RUN') {
      const setting = { ...head, text: `export ${head.text.replace(/^(\w+)\s+/, '$1=')}` };
      excerpts.push(excerptOf([setting, ...rest]));
    } else if (delimiter) {
      const end = groups.findIndex(([line]) => line?.text.trim() === delimiter);
      excerpts.push(excerptOf(groups.splice(0, end < 0 ? groups.length : end).flat()));
    } else if (/^\[\s*"/.test(head.text))
      excerpts.push(excerptOf(masked([head, ...rest], /^\[|(?<=")\s*[,\]]/g)));
    else excerpts.push(excerptOf([head, ...masked(rest, /^\s*--mount=\S+/)]));
  }
  return excerpts;
}

/** Each line of a recipe, which Make gives a shell of its own. */
export function makefileScripts(text: string): Excerpt[] {
  return logicalLines(linesOf(text)).flatMap(([first, ...rest]) => {
    const prefix = first && /^\t[\s@+-]*/.exec(first.text)?.[0];
    return prefix ? [excerptOf([dropStart(first, prefix.length), ...rest])] : [];
  });
}

/** The commands of a tox.ini, without the conditions before them, and with holes for tox's substitutions. */
export function toxCommands(text: string): Excerpt[] {
  const plain = (line: Piece): Piece => ({
    ...line,
    text: line.text
      .replace(/^([\w!{},-]+: )?(- )?/, blank)
      .replace(/\{env_?python\}/, (hole) => 'python'.padStart(hole.length))
      .replace(/\{[^{}]*\}/g, asHole),
  });
  return readIni(text)
    .filter(({ key }) => key.startsWith('commands'))
    .map(({ lines }) => excerptOf(lines.map(plain)));
}

/** Each line of a PowerShell or batch script, whose plain commands read as a shell's do. */
export function windowsScripts(text: string): Excerpt[] {
  const code = text.replace(/<#[^]*?#>|@(["'])\r?\n[^]*?\n\1@/g, blank);
  return logicalLines(linesOf(code), /[`^]\s*$/).flatMap(([first, ...rest]) => {
    const prefix = first && /^\s*(?:@|& |call )*/i.exec(first.text)?.[0];
    return first ? [excerptOf([dropStart(first, prefix?.length ?? 0), ...rest])] : [];
  });
}

/** The commands of a code block. Where some lines have a prompt, the others are output. */
export function withoutPrompts({ text, locate }: Excerpt): Excerpt {
  const prompt = /^\s*(?:(?:\([\w.-]+\)\s*)?(?:[\w.-]+@[\w.-]+:\S*)?[$%❯]|PS[^>\n]*>|>)\s+/;
  const groups = logicalLines(linesOf(text));
  const hasPrompts = groups.some(([first]) => first && prompt.test(first.text) && !/^\s*>/.test(first.text));
  const lines = groups.flatMap(([first, ...rest]) => {
    const typed = first && prompt.exec(first.text)?.[0];
    return first && (typed || !hasPrompts) ? [dropStart(first, typed?.length ?? 0), ...rest] : [];
  });
  // `<name>` is a hole to fill in, which the shell would take for two redirections.
  const inner = excerptOf(masked(lines, /<[\w@][^<>]*>/g, asHole));
  return { ...inner, locate: (offset) => locate(inner.locate(offset)) };
}
