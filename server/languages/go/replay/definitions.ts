import type { TestDefinition } from '../../../change/language';
import { ancestry } from '../../../change/edits';
import { childrenOf, descendantsOf, withSyntax, type SyntaxNode } from '../../../syntax/parser';

const TEST_FUNCTION = /^(?!TestMain$)(Test|Example|Fuzz)(?!\p{Ll})/u;

export interface Subtest {
  /** The `t.Run` call, or the row of a table that one runs. */
  node: SyntaxNode;
  call: SyntaxNode;
  title: string;
}

/** A name as `go test` reports it. */
function titleOf(node: SyntaxNode | undefined): string | undefined {
  const literal = node?.type === 'literal_element' ? childrenOf(node)[0] : node;
  if (!literal?.type.endsWith('string_literal')) return undefined;
  return literal.text
    .slice(1, -1)
    .replace(/\\(["\\])/g, '$1')
    .replace(/\s/g, '_');
}

function argumentsOf(call: SyntaxNode): SyntaxNode[] {
  const list = call.childForFieldName('arguments');
  return list ? childrenOf(list) : [];
}

const isRunCall = (node: SyntaxNode): boolean =>
  node.type === 'call_expression' &&
  /^\w+(\.T\(\))?\.Run$/.test(node.childForFieldName('function')?.text ?? '') &&
  argumentsOf(node).length === 2;

/** The literal that a loop ranges over, written in place or given a name earlier in the same function. */
function tableOf(range: SyntaxNode, test: SyntaxNode): SyntaxNode | undefined {
  const source = range.childForFieldName('right');
  if (source?.type === 'composite_literal') return source;
  const declaration = descendantsOf(test, 'short_var_declaration', 'var_spec').findLast(
    (each) => each.startIndex < range.startIndex && childrenOf(each)[0]?.text === source?.text,
  );
  const value = declaration && childrenOf(declaration).at(-1)?.firstNamedChild;
  return value?.type === 'composite_literal' ? value : undefined;
}

function rowTitle(row: SyntaxNode, field: string, fields: string[]): string | undefined {
  const value = descendantsOf(
    row.type === 'keyed_element' ? (row.lastNamedChild ?? row) : row,
    'literal_value',
  )[0];
  const parts = value ? childrenOf(value).filter(({ type }) => type !== 'comment') : [];
  const keyed = parts.find((part) => part.type === 'keyed_element' && part.firstNamedChild?.text === field);
  return titleOf(keyed?.lastNamedChild ?? parts[fields.indexOf(field)]);
}

/** The rows that a `t.Run(row.name, …)` or `t.Run(key, …)` in a loop gets its names from. */
function rowsOf(call: SyntaxNode, test: SyntaxNode): Subtest[] {
  const [variable, field] = argumentsOf(call)[0]?.text.split('.') ?? [];
  const range = ancestry(call)
    .flatMap((node) => (node.type === 'for_statement' ? childrenOf(node) : []))
    .find(
      (node) =>
        node.type === 'range_clause' &&
        node
          .childForFieldName('left')
          ?.text.split(/, */)
          .includes(variable ?? ''),
    );
  const table = range && tableOf(range, test);
  const body = table?.childForFieldName('body');
  if (!table || !body) return [];
  const fields = descendantsOf(table.childForFieldName('type') ?? table, 'field_identifier').map(
    ({ text }) => text,
  );
  return childrenOf(body).flatMap((node) => {
    const key = node.type === 'keyed_element' ? (node.firstNamedChild ?? undefined) : undefined;
    const title = field === undefined ? titleOf(key) : rowTitle(node, field, fields);
    return title === undefined ? [] : { node, call, title };
  });
}

export function subtestsOf(test: SyntaxNode): Subtest[] {
  return descendantsOf(test, 'call_expression')
    .filter(isRunCall)
    .flatMap((call) => {
      const title = titleOf(argumentsOf(call)[0]);
      return title === undefined ? rowsOf(call, test) : { node: call, call, title };
    });
}

export function isTestFunction(node: SyntaxNode): boolean {
  return (
    node.type === 'function_declaration' && TEST_FUNCTION.test(node.childForFieldName('name')?.text ?? '')
  );
}

/** A test of a testify suite, which runs as a subtest of the function that starts the suite. */
const isSuiteMethod = (node: SyntaxNode): boolean =>
  node.type === 'method_declaration' && node.childForFieldName('name')?.text.startsWith('Test') === true;

export async function findTests(file: string, text: string): Promise<TestDefinition[]> {
  if (!file.endsWith('_test.go')) return [];
  const at = (node: SyntaxNode, titles: string[]): TestDefinition => ({
    titles,
    line: node.startPosition.row + 1,
    endLine: node.endPosition.row + 1,
  });
  return withSyntax('go', text, (root) =>
    childrenOf(root)
      .filter((node) => isTestFunction(node) || isSuiteMethod(node))
      .flatMap((test) => {
        const name = test.childForFieldName('name')?.text ?? '';
        const subtests = subtestsOf(test).map(({ node, call, title }) => {
          const parents = ancestry(call.parent).filter(isRunCall).reverse();
          return at(node, [name, ...parents.map((parent) => titleOf(argumentsOf(parent)[0]) ?? '*'), title]);
        });
        return [at(test, [name]), ...subtests];
      }),
  );
}
