import { emptyManifest, NO_INDEX, type Index, type PythonManifest } from './model';
import { addEntry } from './requirement';

const OPTION = /(?:^|\s)(--[\w-]+|-[a-zA-Z])(?:=|\s*)("[^"]*"|'[^']*'|[^\s-]\S*)?/g;

/** The index that one of pip's or uv's options names, if it is such an option. */
export function indexOfOption(option: string, value = ''): Index | undefined {
  const [, name, address = value] = /^([\w-]+)=(.*)/.exec(value) ?? [];
  if (/^(-i|--index-url|--pypi-url|--default-index)$/.test(option)) return { address, name, role: 'default' };
  if (/^(--extra-index-url|--index)$/.test(option)) return { address, name, role: 'extra' };
  if (/^(-f|--find-links)$/.test(option)) return { address, role: 'links' };
  return option === '--no-index' ? NO_INDEX : undefined;
}

function addOptions(manifest: PythonManifest, line: string, start: number): void {
  const editable = /^\s*(?:-e\s*|--editable[=\s]+)/.exec(line)?.[0];
  if (editable) {
    const target = line.slice(editable.length);
    // A bare word here is a folder.
    if (/[@#:]/.test(target) || target.startsWith('..')) addEntry(manifest, target, start + editable.length);
    return;
  }
  for (const [, option = '', typed = ''] of line.matchAll(OPTION)) {
    const value = typed.replace(/^["']|["']$/g, '');
    const index = indexOfOption(option, value);
    if (index) manifest.indexes.push(index);
    else if (/^(-[rc]|--requirement|--constraint)$/.test(option) && value) manifest.includes.push(value);
  }
}

/** Adds one logical line that begins at `start`. */
export function addLine(manifest: PythonManifest, line: string, start: number): void {
  if (/^\s*--?[a-zA-Z]/.test(line)) addOptions(manifest, line, start);
  else addEntry(manifest, line.replace(/\s--?[a-zA-Z].*/s, ''), start);
}

export function readRequirementsFile(text: string): PythonManifest {
  const manifest = emptyManifest();
  const blank = (part: string): string => ' '.repeat(part.length);
  const plain = text
    .replace(/(?<=^|\s)#.*|[\ufeff\u00a0\u200b\0]/g, blank)
    .replace(/\\[ \t]*(\r\n?|\n|$)/g, blank);
  let entries = 0;
  for (const { 0: line, index } of plain.matchAll(/\S.*/g)) {
    addLine(manifest, line, index);
    if (!line.startsWith('-')) entries += 1;
  }
  // Prose has a one-word line here and there, and such a word is no requirement.
  if (manifest.badEntry && manifest.requirements.length * 2 < entries)
    return {
      ...emptyManifest(),
      fault: { offset: manifest.badEntry.start, message: 'this line is not a requirement' },
    };
  return manifest;
}
