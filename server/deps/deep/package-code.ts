import path from 'node:path';
import { entriesIn } from '../../platform/files';
import { escapeRegExp } from '../../platform/text';
import { remember } from '../../formats/maps';
import { cached, Project } from '../project/project';

/** What a package ships that never runs for its users. */
const NOT_RUN = /^(node_modules|__pycache__|tests?|__tests__|docs?|examples?)$/;

/** The files of an installed package whose names match, the outermost first, up to `most`. */
export function filesUnder(project: Project, top: string, wanted: RegExp, most: number): string[] {
  return remember(listings(project, `${wanted.source} ${most}`), top, () => walk(top, wanted, most));
}

const listings = cached<[key: string], Map<string, string[]>>(() => new Map());

function walk(top: string, wanted: RegExp, most: number): string[] {
  const files: string[] = [];
  const folders = [top];
  for (const folder of folders) {
    for (const entry of entriesIn(folder)) {
      if (entry.isDirectory()) {
        if (!NOT_RUN.test(entry.name)) folders.push(path.join(folder, entry.name));
      } else if (wanted.test(entry.name) && files.push(path.join(folder, entry.name)) >= most) return files;
    }
  }
  return files;
}

/** Whether `accepts` holds for the text on the line before and after some occurrence of the word. */
export function hasWord(
  text: string,
  word: string,
  accepts: (before: string, after: string) => boolean = () => true,
): boolean {
  for (let at = text.indexOf(word); at >= 0; at = text.indexOf(word, at + 1)) {
    const end = at + word.length;
    if (/[\w$]/.test((text[at - 1] ?? '') + (text[end] ?? ''))) continue;
    const before = text.slice(Math.max(0, at - 200), at);
    const after = /^[^\r\n]*/.exec(text.slice(end, end + 200))?.[0] ?? '';
    if (accepts(before.slice(before.lastIndexOf('\n') + 1), after)) return true;
  }
  return false;
}

/** Matches code that may put the name together from its first or last word, as in `'get' + field` and `${name}Async`. */
export function assemblyOf(name: string): RegExp | undefined {
  const first = /^[a-z]+(?:_|(?=[A-Z]))/.exec(name)?.[0];
  const last = /(?<=[a-z\d])(?:_[a-z]+|[A-Z][a-z]+)$/.exec(name)?.[0];
  const forms = [
    first && `["'\`]${escapeRegExp(first)}(?:["'] ?\\+|\\$?\\{[^}\\n]*\\}["'\`]|%s["'])`,
    last && `(?:\\+ ?["']|["'\`](?:\\$?\\{[^}\\n]*\\}|%s))${escapeRegExp(last)}["'\`]`,
  ].filter(Boolean);
  return forms.length > 0 ? new RegExp(forms.join('|')) : undefined;
}
