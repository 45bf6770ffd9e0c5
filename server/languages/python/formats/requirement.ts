import type { PythonManifest, Requirement } from './model';

export const DIRECT = 'It comes from a path or an address, not from an index.';
export const FROM_CONDA = 'It comes from a conda channel.';

const HEAD = /^(\s*)([A-Za-z\d](?:[\w.-]*[A-Za-z\d])?)\s*(?:\[[\w\s,.-]*\]\s*)?/;
const SPECIFIER = /^(\(\s*)?((?:(?:===|[=!<>~]=|[<>^])\s*[\w.!+*${}-]+\s*(?:,\s*)?)*)\)?\s*(?:;|$)/;
/** A path or an address, with no name before it. */
const LOCATION =
  /^\s*([./\\~$%{]|[a-z][a-z+\d]*:[/\\]|file:|git\+)|^[^@;]*[/\\]|^\S+\.(whl|zip|egg|tgz|tar(\.\w+)?)(\[.*\])?\s*(;|$)/i;

/** A PEP 508 requirement that begins at `offset`; nothing if the text is none. */
export function readRequirement(text: string, offset: number): Requirement | undefined {
  const [head, padding = '', name = ''] = HEAD.exec(text) ?? [];
  if (!head || LOCATION.test(text)) return undefined;
  const named = { name, start: offset + padding.length, end: offset + padding.length + name.length };
  const rest = text.slice(head.length);
  if (rest.startsWith('@')) return { ...named, origin: DIRECT };
  const [specifier, bracket = '', typed = ''] = SPECIFIER.exec(rest) ?? [];
  if (specifier === undefined) return undefined;
  const wanted = typed.replace(/[\s,]+$/, '');
  const start = offset + head.length + bracket.length;
  return wanted ? { ...named, version: { start, end: start + wanted.length, text: wanted } } : named;
}

/** Adds one entry of a list of requirements, which may also be a path or an address. */
export function addEntry(manifest: PythonManifest, text: string, start: number, isOptional = false): void {
  const requirement = readRequirement(text, start);
  if (requirement) manifest.requirements.push({ ...requirement, isOptional });
  else if (LOCATION.test(text)) {
    const name = /(?<=[#&]egg=)[\w.-]+|\b[\w.]+(?=-\d[^/\\]*\.whl)/.exec(text)?.[0];
    const at = start + text.lastIndexOf(name ?? '');
    if (name) manifest.requirements.push({ name, start: at, end: at + name.length, origin: DIRECT });
    // A folder of the project speaks for itself.
    else if (/:\/\/|git\+|\.\.[/\\]|\.(zip|gz)\b/.test(text)) manifest.isPartial = true;
  } else if (text.trim()) manifest.badEntry ??= { start, end: start + text.trimEnd().length };
}
