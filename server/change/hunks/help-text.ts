// Help and description text is prose for people, which no test is expected to pin.
import { literalOf } from '../source/literals';
import { argumentsOf, calleeOf, isCall } from '../source/statements';
import type { Node } from '../source/tree';

const JOINS = /^(binary_(expression|operator)|concatenated_string|parenthesized_expression)$/;
const HELP = /^(\w+_)?(help|usage|epilog(ue)?|about)(_?(text|message))?$/i;
const DESCRIPTION = /^(description|describe|summary|Short|Long)$/;
/** Calls whose last argument is a help text, as in `.describe(…)`, `.option('-q', …)` and `flag.Bool("q", false, …)`. */
const TAKES_HELP =
  /\.(describe|description|help|about|usage|epilog(ue)?|addHelpText|(required)?[oO]ption)$|^flag\.\w+$/;
/** A description in a record of the program's own data, such as a payment, is behaviour. These mark a schema or a command. */
const SCHEMA_KEY = /^(type|input_?schema|parameters|properties|alias|default|Use)$/i;
const SCHEMA_CALL = /(Field|Parser|parser|_group|[oO]ption|Argument|[tT]ool|command|Query)$/;

const isText = (node: Node): boolean =>
  typeof literalOf(node) === 'string' || (JOINS.test(node.type) && node.named.every(isText));

const nameOf = (holder: Node): string =>
  (holder.child('key', 'name', 'left') ?? holder.named[0])?.text.replace(/["']/g, '') ?? '';

function isHelp(text: Node): boolean {
  const holder = text.parent?.type === 'literal_element' ? text.parent.parent : text.parent;
  const call = holder?.parent;
  if (!holder || !/\p{L} +\p{L}/u.test(text.text)) return false;
  if (call && isCall(call) && argumentsOf(call).at(-1) === text)
    return TAKES_HELP.test(calleeOf(call)) && !/^['"`]-/.test(text.text);
  if (!/^(pair|keyword_argument|keyed_element|variable_declarator|assignment|const_spec)$/.test(holder.type))
    return false;
  if (HELP.test(nameOf(holder))) return true;
  const taker = holder.above(isCall);
  return (
    DESCRIPTION.test(nameOf(holder)) &&
    ((taker !== undefined && SCHEMA_CALL.test(calleeOf(taker))) ||
      (holder.parent?.named.some(isSchemaEntry) ?? false))
  );
}

/** A `type` marks a schema only if it names a type, and not a kind of record. */
function isSchemaEntry(entry: Node): boolean {
  const name = nameOf(entry);
  return name === 'type'
    ? /\b(string|number|integer|boolean|array|object)\W*$/i.test(entry.text)
    : SCHEMA_KEY.test(name);
}

/** The whole of a text that may be joined from several strings. */
export const joinedText = (part: Node): Node =>
  part.parent && JOINS.test(part.parent.type) ? joinedText(part.parent) : part;

/** Whether a token is a help text, or a part of one that is joined from several strings. */
export function isHelpText(token: Node): boolean {
  if (token.type !== '+' && !token.type.includes('string')) return false;
  const text = joinedText(token);
  return isHelp(text) && isText(text);
}
