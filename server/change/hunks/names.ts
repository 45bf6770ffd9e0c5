import { functionAround } from '../source/functions';
import { isDeclaration, namesOf } from '../source/names';
import type { Node, ParsedFile } from '../source/tree';

/** The names on one side of a hunk. */
export interface HunkNames {
  mentioned: Set<string>;
  /** The names that only this side declares. A local name is prefixed with the key of its function. */
  introduced: Set<string>;
}

export const noNames = (): HunkNames => ({ mentioned: new Set(), introduced: new Set() });

function scopedNames(token: Node): string[] {
  const holder = functionAround(token);
  const scope = holder && !holder.nameNode.holds(token) ? holder.key : undefined;
  return namesOf(token).flatMap((name) => (scope === undefined ? name : [`${scope} ${name}`, name]));
}

const declarations = new WeakMap<ParsedFile, Set<string>>();

/** A member, such as `this.size`, is scoped to the file and not to the function that assigns it. */
const declaredBy = (token: Node): string[] =>
  isDeclaration(token)
    ? scopedNames(token)
        .slice(token.previous?.type === '.' ? -1 : 0)
        .slice(0, 1)
    : [];

/** `other` is the file on the other side of the change. */
export function namesIn(tokens: Node[], other: ParsedFile | undefined): HunkNames {
  const known = (other && declarations.get(other)) ?? new Set(other?.root.tokens.flatMap(declaredBy));
  if (other) declarations.set(other, known);
  return {
    mentioned: new Set(tokens.flatMap(scopedNames)),
    introduced: new Set(tokens.flatMap(declaredBy).filter((name) => !known.has(name))),
  };
}
