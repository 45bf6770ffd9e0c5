import type { TextRange } from '../../../formats/positions';

export interface ModuleVersion {
  path: TextRange;
  version?: TextRange;
}

/** A go.mod or a go.work. */
export interface ModFile {
  module?: string;
  /** The releases that the `go` and `toolchain` lines name, such as `1.22.3`. */
  releases: string[];
  requires: ModuleVersion[];
  replaces: { old: ModuleVersion; next: ModuleVersion }[];
  uses: TextRange[];
  tools: TextRange[];
  fault?: { offset: number; message: string };
}

const TOKEN = /\/\/.*|"(?:[^"\\\n]|\\.)*"|`[^`\n]*`|=>|[()\n]|(?:(?!\/\/|=>)[^\s()])+/g;

function linesOf(text: string): TextRange[][] {
  const lines: TextRange[][] = [[]];
  for (const { 0: typed, index } of text.matchAll(TOKEN)) {
    if (typed === '\n') lines.push([]);
    else if (!typed.startsWith('//')) {
      const quote = /^(["`]).*\1$/.test(typed) ? 1 : 0;
      const [start, end] = [index + quote, index + typed.length - quote];
      lines.at(-1)?.push({ text: text.slice(start, end), start, end });
    }
  }
  return lines;
}

function moduleVersion([path, version, extra]: TextRange[]): ModuleVersion | undefined {
  return path && !extra ? { path, version } : undefined;
}

/** Gives what is wrong with the directive, if anything. Unknown verbs pass, since new releases add them. */
function addDirective(file: ModFile, verb: string, args: TextRange[]): string | undefined {
  const [first] = args;
  if (verb === 'require') {
    const required = moduleVersion(args);
    if (!required?.version) return 'a requirement is a module path and a version';
    file.requires.push(required);
  } else if (verb === 'replace') {
    const arrow = args.findIndex(({ text }) => text === '=>');
    const [old, next] = [args.slice(0, Math.max(arrow, 0)), args.slice(arrow + 1)].map(moduleVersion);
    if (!old || !next) return 'a replacement is a module, "=>", and a module or a folder';
    file.replaces.push({ old, next });
  } else if (/^(<{7}|={7}|>{7})/.test(verb)) return 'it has a merge conflict';
  else if (!first) return undefined;
  else if (verb === 'module') file.module = first.text;
  else if (verb === 'go' || verb === 'toolchain') file.releases.push(first.text.replace(/^go/, ''));
  else if (verb === 'use') file.uses.push(first);
  else if (verb === 'tool') file.tools.push(first);
  return undefined;
}

export function parseModFile(text: string): ModFile {
  const file: ModFile = { releases: [], requires: [], replaces: [], uses: [], tools: [] };
  let block: TextRange | undefined;
  for (const line of linesOf(text)) {
    const [first, ...rest] = line;
    if (!first) continue;
    if (first.text === ')') block = undefined;
    else if (!block && rest[0]?.text === '(') block = rest.at(-1)?.text === ')' ? undefined : first;
    else {
      const message = block ? addDirective(file, block.text, line) : addDirective(file, first.text, rest);
      if (message) file.fault ??= { offset: first.start, message };
    }
  }
  if (block) file.fault ??= { offset: block.start, message: `its "${block.text}" block is not closed` };
  return file;
}

export function isFolderPath(path: string): boolean {
  return /^(\.\.?([\\/]|$)|[\\/]|[a-z]:[\\/])/i.test(path);
}

/** The folders that `use` and `replace` name, in the order of the text. */
export function localPathsIn(text: string): TextRange[] {
  const { uses, replaces } = parseModFile(text);
  const replacements = replaces.map(({ next }) => next.path).filter((path) => isFolderPath(path.text));
  return [...uses, ...replacements].sort((a, b) => a.start - b.start);
}
