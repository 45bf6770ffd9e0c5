import type { Node, ParsedFile } from './tree';

const FUNCTION =
  /^((generator_)?function(_declaration|_expression|_definition|_item)?|arrow_function|method_(definition|declaration)|constructor_declaration|func_literal|lambda(_expression)?|closure_expression)$/;
export const CLASS =
  /^((abstract_)?class(_declaration|_definition|_specifier)?|struct_specifier|(interface|enum|record)_declaration|impl_item|trait_item)$/;
const NAMING = /^(variable_declarator|assignment(_expression)?|pair|(public_)?field_definition)$/;

/** A function that has a name and a body. */
export interface NamedFunction {
  node: Node;
  body: Node;
  name: string;
  nameNode: Node;
  /** The class or the receiver's type. */
  owner?: string;
  /** Identifies the function across versions of its file. */
  key: string;
  /** The declaration with its decorators, attributes and `export`. */
  start: number;
  end: number;
}

export const isFunction = (node: Node): boolean => node.isNamed && FUNCTION.test(node.type);

function nameNodeOf(node: Node): Node | undefined {
  let declarator = node.child('declarator');
  while (declarator && /declarator$/.test(declarator.type))
    declarator = declarator.child('declarator') ?? declarator.named[0];
  const { parent } = node;
  const bound =
    parent && NAMING.test(parent.type) ? parent.child('name', 'left', 'key', 'property') : undefined;
  const isDefault = parent?.type === 'export_statement' && node.previous?.type === 'default';
  return declarator ?? bound ?? node.child('name') ?? (isDefault ? node.previous : undefined);
}

function classNameOf(node: Node): string | undefined {
  return node.child('name', 'type')?.text.replace(/<.*/s, '');
}

function ownerOf(node: Node): string | undefined {
  const holder = node.above((each) => isFunction(each) || (each.isNamed && CLASS.test(each.type)));
  if (holder && !isFunction(holder)) return classNameOf(holder);
  return node.child('receiver')?.all(/^type_identifier$/)[0]?.text;
}

/** Rust writes attributes before an item, and not inside it. */
export function attributesOf(item: Node): Node[] {
  const attributes: Node[] = [];
  for (let each = item.previous; each?.type === 'attribute_item'; each = each.previous)
    attributes.unshift(each);
  return attributes;
}

function extentOf(node: Node): { start: number; end: number } {
  const wrapper =
    /^(variable_declarator|(lexical|variable|template)_declaration|assignment(_expression)?|expression_statement|export_statement|decorated_definition|pair|(public_)?field_definition)$/;
  let outer = node;
  while (outer.parent && wrapper.test(outer.parent.type) && outer.parent.named.at(-1) === outer)
    outer = outer.parent;
  let first = attributesOf(outer)[0] ?? outer;
  while (first.previous?.type === 'decorator') first = first.previous;
  return {
    start: first.start,
    end: (/^[,;]$/.test(outer.next?.type ?? '') ? outer.next : outer)?.end ?? outer.end,
  };
}

const outlines = new WeakMap<ParsedFile, Map<Node, NamedFunction>>();

function outlineOf(source: ParsedFile): Map<Node, NamedFunction> {
  const known = outlines.get(source);
  if (known) return known;
  const outline = new Map<Node, NamedFunction>();
  outlines.set(source, outline);
  for (const node of source.nodes.filter(isFunction)) {
    const [body, nameNode] = [node.child('body'), nameNodeOf(node)];
    if (!body || !nameNode) continue;
    const name = nameNode.text.split(/\.|::/).at(-1) ?? '';
    const owner = ownerOf(node);
    const trait = node.above(/^impl_item$/)?.child('trait')?.text;
    const key = [functionAround(node)?.key, owner, trait, name].filter(Boolean).join('.');
    outline.set(node, { node, body, name, nameNode, owner, key, ...extentOf(node) });
  }
  return outline;
}

export function functionsIn(source: ParsedFile): NamedFunction[] {
  return [...outlineOf(source).values()];
}

/** The nearest named function that holds this node. */
export function functionAround(node: Node): NamedFunction | undefined {
  const outline = outlineOf(node.source);
  const holder = node.above((each) => outline.has(each));
  return holder && outline.get(holder);
}

export const shownName = ({ owner, name }: NamedFunction): string => (owner ? `${owner}.${name}` : name);

export function parametersOf(node: Node): Node | undefined {
  return node.child('parameters', 'parameter') ?? node.child('declarator')?.all(/^parameter_list$/)[0];
}

/** The parameters that a caller passes. The receiver and Python's `*` and `/` are left out. */
export function givenParametersOf(node: Node): Node[] {
  const list = parametersOf(node);
  return (list?.children.length === 0 ? [list] : (list?.named ?? [])).filter(
    ({ type, text }) => !type.endsWith('separator') && !/^(self|cls|this)\b/.test(text),
  );
}

/** The functions of `source` that `other` lacks. A renamed function does not count, and only additional overloads do. */
export function functionsLackingIn(other: ParsedFile | undefined, source: ParsedFile): NamedFunction[] {
  const [own, theirs] = [functionsIn(source), other ? functionsIn(other) : []];
  const count = (list: NamedFunction[], key: string): number =>
    list.filter((each) => each.key === key).length;
  const renamed = new Set(theirs.filter(({ key }) => count(own, key) === 0).map(({ body }) => body.code));
  const signatureOf = ({ key, node }: NamedFunction): string => `${key} ${parametersOf(node)?.code}`;
  return own.filter(
    (each) =>
      count(own, each.key) > count(theirs, each.key) &&
      !theirs.some((earlier) => earlier.key === each.key && signatureOf(earlier) === signatureOf(each)) &&
      !renamed.has(each.body.code),
  );
}

export const inlineTestsIn = (source: ParsedFile): Node[] => source.rules.inlineTestsIn?.(source) ?? [];
