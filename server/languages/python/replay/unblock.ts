import type { Tree } from '../../../change/tree';
import { withEdits, replaceNode, spans, type TextEdit } from '../../../change/edits';
import type { LoadError } from '../../../lab/runners/runner';
import { childrenOf, descendantsOf, withSyntax, type SyntaxNode } from '../../../syntax/parser';
import { definitionOf, isTestFunction, statementsOf } from './definitions';
import { isTestCode } from './layout';
import { exceptionsIn, missingImports } from './traceback';

const MAY_MEAN_MISSING = /\b(Import|ModuleNotFound|Attribute|Name|Type)Error: /;

const importedItems = (statement: SyntaxNode): SyntaxNode[] =>
  statement.childrenForFieldName('name').filter((item) => item !== null);

const boundName = (item: SyntaxNode): string =>
  item.childForFieldName('alias')?.text ?? item.text.split('.')[0] ?? '';

/** The names that a statement defines or alters. Nothing when it may do anything, as a call of a function may. */
function namesSetBy(statement: SyntaxNode): string[] | undefined {
  const definition = definitionOf(statement);
  if (definition)
    return /\bautouse\b/.test(statement.text) && !definition.isClass ? undefined : [definition.name];
  const expression = statement.type === 'expression_statement' ? statement.firstNamedChild : null;
  const target =
    expression?.childForFieldName('left') ??
    expression?.childForFieldName('function')?.childForFieldName('object');
  if (!target || target.text === 'pytestmark') return undefined;
  return target.type === 'identifier'
    ? [target.text]
    : descendantsOf(target, 'identifier').map(({ text }) => text);
}

/** Takes out of a test module the statement that failed, and what can't load or pass without it. */
class PythonTestPruner {
  private readonly gone = new Set<string>();
  /** By the id of the node that each replaces. */
  private readonly cuts = new Map<number, TextEdit>();
  private isPossible = true;

  constructor(private readonly root: SyntaxNode) {}

  /** `lines` lead from the module's statement to the member of a class, where that failed. */
  prune(source: string, lines: number[], error: string): string | undefined {
    const [line = 0, ...inner] = lines;
    const failed = statementsOf(this.root).find((statement) => spans(statement, line));
    if (!failed) return undefined;
    if (/^import(_from)?_statement$/.test(failed.type)) this.dropImports(failed, error);
    else this.dropFailed(failed, inner);
    for (let size = -1; size !== this.cuts.size;) {
      size = this.cuts.size;
      for (const statement of statementsOf(this.root))
        if (this.needsWhatIsGone(statement)) this.drop(statement);
    }
    return this.isPossible ? withEdits(source, [...this.cuts.values()]) : undefined;
  }

  private dropImports(statement: SyntaxNode, error: string): void {
    const missing = missingImports(error);
    const items = importedItems(statement);
    const isMissing = (item: SyntaxNode): boolean =>
      missing.length === 0 || missing.includes((item.childForFieldName('name') ?? item).text);
    // `import a.b` binds `a`, which another import may do as well, so its uses are left to fail when they run.
    for (const item of items.filter((each) => isMissing(each) && !/^[\w.]+\.\w+$/.test(each.text)))
      this.gone.add(boundName(item));
    const module = statement.childForFieldName('module_name')?.text;
    const kept = items.filter((item) => !isMissing(item)).map(({ text }) => text);
    const root = module ? undefined : /^(\w+)\.[\w.]+$/.exec(items[0]?.text ?? '')?.[1];
    const rest = root && !error.includes(`named '${root}'`) ? `import ${root}` : 'pass';
    this.cuts.set(
      statement.id,
      replaceNode(statement, kept.length > 0 ? `from ${module} import ${kept.join(', ')}` : rest),
    );
  }

  private dropFailed(statement: SyntaxNode, [line, ...inner]: number[]): void {
    const definition = definitionOf(statement);
    const members = definition?.isClass && line ? statementsOf(definition.body) : [];
    const member = members.find((each) => spans(each, line ?? 0));
    const method = member && definitionOf(member);
    if (member && method && (method.isClass || isTestFunction(member, method)))
      this.dropFailed(member, inner);
    else this.drop(statement);
  }

  private drop(statement: SyntaxNode): void {
    const names = namesSetBy(statement);
    if (!names) this.isPossible = false;
    for (const name of names ?? []) this.gone.add(name);
    this.cuts.set(statement.id, replaceNode(statement, 'pass'));
  }

  private mentionsWhatIsGone(node: SyntaxNode, skipped?: SyntaxNode): boolean {
    if (node.id === skipped?.id) return false;
    if (node.type === 'identifier') return this.gone.has(node.text);
    // In `a.b` and `f(b=1)`, `b` is no variable.
    const label = node.childForFieldName(node.type === 'keyword_argument' ? 'name' : 'attribute');
    return childrenOf(node).some(
      (child) => child.id !== label?.id && this.mentionsWhatIsGone(child, skipped),
    );
  }

  /** A helper's body is left alone: it fails with a NameError only for the tests that get that far. */
  private needsWhatIsGone(statement: SyntaxNode): boolean {
    if (this.cuts.has(statement.id) || statement.type.includes('import')) return false;
    if (![...this.gone].some((name) => statement.text.includes(name))) return false;
    const definition = definitionOf(statement);
    if (!definition || isTestFunction(statement, definition)) return this.mentionsWhatIsGone(statement);
    if (this.mentionsWhatIsGone(statement, definition.body)) return true;
    for (const member of definition.isClass ? statementsOf(definition.body) : []) {
      if (!this.needsWhatIsGone(member)) continue;
      const method = definitionOf(member);
      if (!method || !(method.isClass || isTestFunction(member, method))) return true;
      this.cuts.set(member.id, replaceNode(member, 'pass'));
    }
    return false;
  }
}

export async function unblock(error: LoadError, base: Tree): Promise<Map<string, string | undefined>> {
  const [raised] = exceptionsIn(error.message);
  const frames = raised?.frames.filter(({ file }) => base.files.has(file)) ?? [];
  const at = frames.findLastIndex(({ scope }) => scope === '<module>');
  const file = frames[at]?.file;
  const source = file && (file === error.scope || isTestCode(file)) ? await base.read(file) : undefined;
  if (!raised || !file || source === undefined || !MAY_MEAN_MISSING.test(raised.text)) return new Map();
  const lines = frames.slice(at).flatMap((frame) => (frame.file === file ? frame.line : []));
  const pruned = await withSyntax('python', source, (root) =>
    new PythonTestPruner(root).prune(source, lines, raised.text),
  );
  return new Map(pruned === undefined ? [] : [[file, pruned]]);
}
