import { CLASS, isFunction, type NamedFunction } from '../source/functions';
import { IMPORT, namesOf } from '../source/names';
import { statementOf } from '../source/statements';
import type { Node } from '../source/tree';
import { TYPE_DECLARATION } from './anchors';

const EXPORT_LIST =
  /^(export (type )?[{*]|(module\.)?exports(\.\w+)? = ([a-zA-Z_]\w*|\{[\w\s,:]*\});?$|__all__\b|(pub(\(\w+\))? )?mod \w+;|#\[derive|(const|let|var) [^=]+= require\()/;

/** The functions that the change adds to a file and removes from it. */
interface FunctionChanges {
  fresh: NamedFunction[];
  gone: NamedFunction[];
  isNewFile: boolean;
}

/** Whether a token is punctuation, or part of an import, a type, a prototype or a list of exports. */
export function isInert(token: Node): boolean {
  if (!/\w/.test(token.text) || token.above(IMPORT)) return true;
  const statement = statementOf(token);
  if (statement && token.source.rules.isErased?.(statement)) return true;
  if (token.above(isFunction)) return false;
  const isPrototype = statement?.type === 'declaration' && statement.all(/^function_declarator$/).length > 0;
  const isType =
    token.above(TYPE_DECLARATION) !== undefined ||
    TYPE_DECLARATION.test(statement?.child('declaration')?.type ?? '');
  return isPrototype || isType || EXPORT_LIST.test(statement?.text ?? '');
}

/** Whether a token is part of a new file, class or statement that only holds new functions. */
function isShell(token: Node, added: Node[], { fresh, isNewFile }: FunctionChanges): boolean {
  if (token.above(isFunction)) return false;
  if (isNewFile) return fresh.length > 0;
  const holder = token.above((each) => each.isNamed && CLASS.test(each.type)) ?? statementOf(token);
  const isNew = added.some(({ start }) => start === holder?.start);
  return isNew && fresh.some(({ node }) => holder?.holds(node));
}

/** Whether an edit does nothing by itself, as with an import, a type or the removal of a function. */
export function isWiring(removed: Node[], added: Node[], outline: FunctionChanges): boolean {
  const [before, after] = [removed, added].map((tokens) => tokens.flatMap(namesOf).join());
  // The same names with other strings, as in a changed import path or field tag, may be the fix itself.
  if (before !== '' && before === after) return false;
  const isGone = (token: Node): boolean =>
    outline.gone.some(({ start, end }) => start <= token.start && token.start < end);
  return (
    added.every((token) => isInert(token) || (removed.length === 0 && isShell(token, added, outline))) &&
    removed.every((token) => isInert(token) || isGone(token))
  );
}
