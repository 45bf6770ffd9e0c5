import { dropStart, linesOf, type Piece } from './lines';

export interface IniEntry {
  section: string;
  /** In lower case, with hyphens. */
  key: string;
  writtenKey: string;
  lines: Piece[];
}

/** The dialect of Python's configparser, where a deeper line continues a value. The `ini` package lacks that. */
export function readIni(text: string): IniEntry[] {
  const entries: IniEntry[] = [];
  let [section, keyIndent] = ['', Infinity];
  for (const line of linesOf(text)) {
    const indent = line.text.search(/\S/);
    if (indent < 0 || /^\s*[#;]/.test(line.text)) continue;
    const title = /^\s*\[(.+)\]/.exec(line.text)?.[1];
    const [opening, key] = /^([^=:]+)[=:]\s*/.exec(line.text) ?? [];
    if (indent > keyIndent) entries.at(-1)?.lines.push(dropStart(line, indent));
    else if (title) [section, keyIndent] = [title.trim().toLowerCase(), Infinity];
    else if (opening && key) {
      entries.push({
        section,
        key: key.trim().toLowerCase().replaceAll('_', '-'),
        writtenKey: key.trim(),
        lines: [dropStart(line, opening.length)],
      });
      keyIndent = indent;
    }
  }
  return entries;
}

/** Lines of `name=value` or `name: value`, as in a Java properties file and Go's settings. */
export function readProperties(text: string): Map<string, string> {
  const lines = text.matchAll(/^[ \t]*([\w.-]+)[ \t]*[=:](.*)/gm);
  return new Map(Array.from(lines, ([, name = '', value = '']) => [name, value.trim()]));
}
