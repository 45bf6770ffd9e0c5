import { functionAround } from '../source/functions';
import { IMPORT, isDeclaration, namesOf } from '../source/names';
import type { Node, ParsedFile } from '../source/tree';

/** The names on one side of a hunk. */
export interface HunkNames {
  mentioned: Set<string>;
  /** The names that only this side declares. A local name is prefixed with its function, and an imported one with its file. */
  introduced: Set<string>;
}

export const noNames = (): HunkNames => ({ mentioned: new Set(), introduced: new Set() });

const inFile = (token: Node, name: string): string => `${token.source.file}: ${name}`;

/** Each name that the token may refer to, the innermost first. */
function scopedNames(token: Node): string[] {
  const holder = functionAround(token);
  const scope = holder && !holder.nameNode.holds(token) ? holder.key : undefined;
  return namesOf(token).flatMap((name) => [
    ...(scope === undefined ? [] : [`${scope} ${name}`]),
    inFile(token, name),
    name,
  ]);
}

const declarations = new WeakMap<ParsedFile, Set<string>>();

function declaredBy(token: Node): string[] {
  if (!isDeclaration(token)) return [];
  const names = scopedNames(token);
  const isImported = token.above(IMPORT) !== undefined;
  // A member, such as `this.size`, is visible outside the function that assigns it.
  const isLocal = names.length > 2 && token.previous?.type !== '.';
  return isImported || isLocal ? names.slice(0, 1) : names.slice(-1);
}

/** `other` is the file on the other side of the change. */
export function namesIn(tokens: Node[], other: ParsedFile | undefined): HunkNames {
  const known = (other && declarations.get(other)) ?? new Set(other?.root.tokens.flatMap(declaredBy));
  if (other) declarations.set(other, known);
  return {
    mentioned: new Set(tokens.flatMap(scopedNames)),
    introduced: new Set(tokens.flatMap(declaredBy).filter((name) => !known.has(name))),
  };
}
