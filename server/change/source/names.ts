import { CLASS, isFunction } from './functions';
import type { Node } from './tree';

export const IMPORT =
  /^(import_(statement|from_statement|declaration)|future_import_statement|use_declaration|extern_crate_declaration|preproc_include|package_(clause|declaration))$/;
const BINDING =
  /^(variable_declarator|assignment(_expression|_statement)?|short_var_declaration|(var|const)_spec|let_declaration|(const|static)_item|init_declarator|(public_)?field_definition|range_clause|for_(in_)?statement|for_expression|enhanced_for_statement|preproc_def)$/;
const DECLARING =
  /^((type_alias|field|parameter)_declaration|declaration|\w+_declarator|type_(spec|definition)|(struct|enum|type|mod)_item|enum_(variant|constant|assignment|specifier)|enumerator|\w*parameter|property_signature|preproc_function_def)$/;
const PATTERN = /pattern|^(expression_list|\w+_declarator)$/;

export const isName = (node: Node): boolean => node.children.length === 0 && /identifier/.test(node.type);

/** The names that a token stands for. Go names an imported package by the end of its path. */
export function namesOf(token: Node): string[] {
  if (isName(token)) return [token.text];
  const isPath = token.field === 'path' && token.parent?.type === 'import_spec';
  return isPath ? (/(\w+)(\/v\d+|\.v\d+)?"$/.exec(token.text)?.slice(1, 2) ?? []) : [];
}

/** Whether the code defines or imports a name here, and doesn't merely use it. */
export function isDeclaration(token: Node): boolean {
  if (token.above(IMPORT)) return true;
  const isExported = /^(module\.)?exports\.|^(self|this)\./.test(token.parent?.text ?? '') && !token.next;
  let node = isExported ? (token.parent ?? token) : token;
  while (
    node.parent &&
    PATTERN.test(node.parent.type) &&
    !/^(value|right)$/.test(node.field ?? '') &&
    !BINDING.test(node.parent.type)
  )
    node = node.parent;
  const { parent, field = '' } = node;
  if (!parent) return false;
  if (/parameters$|^enum_body$|^as_pattern_target$/.test(parent.type)) return true;
  if (parent.type === 'typed_parameter') return !node.previous;
  const declares =
    BINDING.test(parent.type) || DECLARING.test(parent.type) || CLASS.test(parent.type) || isFunction(parent);
  return declares && /^(name|left|pattern|declarator|property|parameter)$/.test(field);
}

/** A name that is given a value, as by `const`, an assignment or a loop. */
interface Binding {
  name: string;
  node: Node;
  value: Node;
}

export function bindingsIn(scope: Node): Binding[] {
  return scope.all(BINDING).flatMap((node) => {
    const [target, value] = [
      node.child('name', 'left', 'pattern', 'declarator', 'property'),
      node.child('value', 'right'),
    ];
    if (!target || !value) return [];
    const names = target.tokens.filter(isName).map(({ text }) => text);
    const isMember = /member_expression|attribute|field_access/.test(target.type);
    const only = value.type === 'expression_list' && value.named.length === 1 ? value.named[0] : undefined;
    return (isMember ? names.slice(-1) : names).map((name) => ({ name, node, value: only ?? value }));
  });
}
