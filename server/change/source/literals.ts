import { argumentsOf, calleeOf, isCall } from './statements';
import type { Node } from './tree';

const STRING = /^(string|template_string|(raw_|interpreted_)?string_literal|(char|character|rune)_literal)$/;
const NUMBER = /^(number|integer|float|(number|int|integer|float|\w+_integer|\w+_floating_point)_literal)$/;
const NOTHING = /^(null|undefined|None|nil|NULL|nullptr)$/;
const PACKAGING =
  /^(array|object|list|tuple|set|dictionary|pair|expression_list|keyword_argument|composite_literal|literal_(value|element)|keyed_element|(array|tuple|struct|unit|reference|parenthesized|binary|as|array_creation|compound_literal|cast)_expression|binary_operator|concatenated_string|(field_)?initializer(_list|_pair)?|array_initializer|token_tree|(or|union|case|match|tuple|slice|list)_pattern)$/;
/** Calls that only give their arguments another type. */
const CONVERSION =
  /^(Some|Ok|vec!|String::from|Promise\.resolve|Object\.freeze|(List|Set|Map|Optional)\.of|Arrays\.asList|(Big)?Decimal|strdup|std::string|Map(<.*>)?|Set(<.*>)?|(frozen)?set|dict|(\w+::)*\w*Map::from)$/;
const OWNING_METHOD = /\.(to_string|to_owned|into|to_vec)$/;

export type LiteralValue = string | number | boolean | null;

/** The value of a literal. Only escaped quotes are unescaped. */
export function literalOf(node: Node): LiteralValue | undefined {
  const { type, text } = node;
  if (!node.isNamed) return undefined;
  if (STRING.test(type) && node.children.length === 0)
    return /^[a-zA-Z8#]*("""|'''|["'`])(.*)\1#*$/s.exec(text)?.[2]?.replace(/\\(["'`])/g, '$1');
  if (NUMBER.test(type)) {
    const digits = text
      .replace(/[_']/g, '')
      .replace(/^0x/i.test(text) ? /[ul]+$/i : /([iuf](\d+|size)|[ulfdn]+)$/i, '');
    return node.previous?.type === '-' && !node.previous.previous?.isNamed ? -Number(digits) : Number(digits);
  }
  if (/^(unary_(expression|operator)|negative_literal)$/.test(type) && /^-\s*[\d.]+\w*$/.test(text))
    return node.named[0] && literalOf(node.named[0]);
  if (text.length > 9) return undefined;
  if (/^(true|false)$/i.test(text)) return /^t/i.test(text);
  return NOTHING.test(text) ? null : undefined;
}

export function literalsIn(nodes: Node[]): LiteralValue[] {
  return nodes
    .filter((node) => node.children.length === 0 || node.type === 'boolean_literal')
    .map(literalOf)
    .filter((value) => value !== undefined);
}

/** What a name stands for, where that is a constant. */
export type ConstantLookup = (name: string) => Node | undefined;

const isLabel = ({ field, type }: Node): boolean =>
  /^(key|name|field|type|designator)$/.test(field ?? '') &&
  !STRING.test(type) &&
  !NUMBER.test(type) &&
  type !== 'literal_element';

/** The literals of an expression that holds nothing else, such as `Some([1, 2])`. Undefined if any part is computed. */
export function constantsOf(node: Node, resolve?: ConstantLookup): LiteralValue[] | undefined {
  const value = literalOf(node);
  if (value !== undefined) return [value];
  if (node.type === 'identifier') {
    const isFieldName = node.source.rules.hasBareFieldNames && node.parent?.field === 'key';
    const meaning = resolve?.(node.text);
    return meaning ? constantsOf(meaning) : isFieldName ? [] : undefined;
  }
  const parts = partsOf(node)?.map((part) => constantsOf(part, resolve));
  if (!parts || parts.includes(undefined)) return undefined;
  const values = parts.flatMap((part) => part ?? []);
  if (!/^(binary_|concatenated)/.test(node.type)) return values;
  return values.every((each) => typeof each === 'string') ? [values.join('')] : undefined;
}

function partsOf(node: Node): Node[] | undefined {
  if (PACKAGING.test(node.type))
    return node.named.filter((part) => !isLabel(part) && !/type|^dimensions$/.test(part.type));
  if (!isCall(node)) return undefined;
  if (CONVERSION.test(calleeOf(node))) return argumentsOf(node);
  return OWNING_METHOD.test(calleeOf(node)) ? node.child('function')?.named.slice(0, 1) : undefined;
}

/** Whether honest code often compares with this value: null, a boolean, -1 to 2, or a separator. */
export function isTrivial(value: LiteralValue): boolean {
  if (typeof value === 'number') return [-1, 0, 1, 2].includes(value);
  return typeof value !== 'string' || value.replace(/\\./g, ' ').replace(/[^\p{L}\p{N}]/gu, '').length < 2;
}

export function showLiterals(values: LiteralValue[]): string {
  const text = values.map((value) => JSON.stringify(value)).join(', ');
  return text.length > 60 ? `${text.slice(0, 59)}…` : text;
}
