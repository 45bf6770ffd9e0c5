import { childrenOf, withSyntax, type SyntaxNode } from '../../../syntax/parser';

const TEST_ATTRIBUTE =
  /^#\[\s*(\w+::)*(test|bench|rstest|test_case|test_matrix|quickcheck|proptest|\w+_test)\b/;
const TEST_CONDITION =
  /^#!?\[cfg\((test|doctest|all\((.*,)?test(,.*)?\)|any\((test,(doctest|doc|miri)|(doctest|doc|miri),test)\))\)\]$/;
const TEST_MACRO = /^(\w+::)*(proptest|quickcheck|rusty_fork_test|test_cases?|parameterized_test)$/;
const HOLDS_ITEMS = /^(declaration_list|field_declaration_list|enum_variant_list)$/;

export interface RustSpan {
  start: number;
  end: number;
}

export interface RustSource extends RustSpan {
  text: string;
  line: number;
  endLine: number;
}

/** A function, module, `impl`, field or the like, with the attributes and comments before it. */
export interface Item extends RustSpan {
  /** The type of its syntax node. */
  type: string;
  /** The item itself, without what stands before it. */
  own: RustSource;
  name: string;
  /** Tells it from its siblings, and finds it in another version of the file. */
  key: string;
  attributes: string[];
  docs: RustSource[];
  /** It is built for tests alone. */
  isTest: boolean;
  body?: Body;
}

/** A file, or what stands between the braces of an item. */
export interface Body {
  /** Where an item may first stand: past the brace, inner attributes and inner documentation. */
  start: number;
  /** Where inner documentation would stand. */
  opening: number;
  docs: RustSource[];
  isTest: boolean;
  items: Item[];
}

const squeezed = (text: string): string => text.replace(/\s+/g, '');

/** `test` counts inside `all(…)` only at its top level, not within a `not` or an `any`. */
function needsTests(attribute: string): boolean {
  const flat = squeezed(attribute).replace(/(?<=all\(.*)\b(not|any)\([^()]*\)/g, '_');
  return TEST_CONDITION.test(flat);
}

export const isTestFunction = ({ type, attributes }: Pick<Item, 'type' | 'attributes'>): boolean =>
  type === 'function_item' && attributes.some((attribute) => TEST_ATTRIBUTE.test(attribute));

function sourceOf({ text, startIndex, endIndex, startPosition, endPosition }: SyntaxNode): RustSource {
  return {
    text,
    start: startIndex,
    end: endIndex,
    line: startPosition.row + 1,
    endLine: endPosition.row + 1,
  };
}

function macroOf(node: SyntaxNode): string | undefined {
  const call = node.type === 'expression_statement' ? node.firstNamedChild : node;
  return call?.type === 'macro_invocation' ? call.childForFieldName('macro')?.text : undefined;
}

function isForTests(
  node: SyntaxNode,
  { name, attributes, body }: Pick<Item, 'name' | 'attributes' | 'body'>,
  siblings: Item[],
): boolean {
  // A field goes with the production code that fills it in.
  if (/^(field_declaration|enum_variant)$/.test(node.type)) return false;
  if (attributes.some(needsTests) || isTestFunction({ type: node.type, attributes }) || body?.isTest)
    return true;
  if (node.type === 'mod_item') return name === 'tests' && !node.text.startsWith('pub');
  if (node.type === 'macro_definition')
    return (
      node.text.includes('#[test]') &&
      !/\b(impl|pub|struct)\b/.test(node.text) &&
      !attributes.includes('#[macro_export]')
    );
  const macro = macroOf(node);
  return (
    macro !== undefined &&
    (TEST_MACRO.test(macro) || siblings.some((each) => each.isTest && each.name === macro))
  );
}

function itemOf(node: SyntaxNode, leading: SyntaxNode[], siblings: Item[]): Item {
  const field = (name: string): string => node.childForFieldName(name)?.text ?? '';
  const list = node.childForFieldName('body');
  const body = list && HOLDS_ITEMS.test(list.type) ? bodyOf(list) : undefined;
  const name = field('name') || field('type').replace(/<.*/s, '');
  const attributes = leading.flatMap(({ type, text }) => (type === 'attribute_item' ? text : []));
  const identity = squeezed(
    `${node.type} ${field('trait')} ${field('name') || field('type') || (macroOf(node) ?? node.text)}`,
  );
  const isTest = isForTests(node, { name, attributes, body }, siblings);
  const twins = siblings.filter(
    (each) => each.isTest === isTest && each.key.startsWith(`${isTest} ${identity} `),
  );
  return {
    type: node.type,
    own: sourceOf(node),
    start: leading[0]?.startIndex ?? node.startIndex,
    end: node.endIndex,
    name,
    key: `${isTest} ${identity} ${twins.length}`,
    attributes,
    docs: leading.filter(({ text }) => /^(\/\/\/(?!\/)|\/\*\*(?![*/])|#\[doc\s*=)/.test(text)).map(sourceOf),
    isTest,
    body,
  };
}

function bodyOf(list: SyntaxNode): Body {
  const opening = list.type === 'source_file' ? 0 : list.startIndex + 1;
  const body: Body = { start: opening, opening, docs: [], isTest: false, items: [] };
  let leading: SyntaxNode[] = [];
  for (const node of childrenOf(list)) {
    const isInnerDoc = node.type.endsWith('comment') && /^\/[/*]!/.test(node.text);
    if (isInnerDoc || node.type === 'inner_attribute_item' || node.type === 'shebang') {
      if (isInnerDoc) body.docs.push(sourceOf(node));
      body.isTest ||= needsTests(node.text);
      body.start = node.endIndex;
      leading = [];
    } else if (node.type === 'attribute_item' || node.type.endsWith('comment')) {
      leading.push(node);
    } else if (node.type === 'empty_statement') {
      // The semicolon after a macro's call.
      Object.assign(body.items.at(-1) ?? {}, { end: node.endIndex });
    } else {
      body.items.push(itemOf(node, leading, body.items));
      leading = [];
    }
  }
  return body;
}

export const outlineOf = (text: string): Promise<Body> => withSyntax('rust', text, bodyOf);

/** The items that hold an offset, from the outermost in. */
export function itemsAt(body: Body | undefined, offset: number): Item[] {
  const item = body?.items.find(({ start, end }) => start <= offset && offset < end);
  return item ? [item, ...itemsAt(item.body, offset)] : [];
}
