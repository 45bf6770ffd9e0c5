import type { Tree } from '../../../change/tree';
import { withEdits, replaceNode, spans, type TextEdit } from '../../../change/edits';
import type { LoadError } from '../../../lab/runners/runner';
import { descendantsOf, withSyntax, type SyntaxNode } from '../../../syntax/parser';
import { isTestMethod, isType, membersOf, modifiersOf } from './definitions';
import { compileErrorsIn, missingName, type JavacError } from './diagnostics';
import { isTestSource } from './sides';

/** What a helper that does not compile throws in place of its work. */
export const NEEDS_NEW_CODE = 'This test needs new code: ';

/** Taking one of these out would change what the other tests of its class do. */
const ACTS_UNSEEN = /@(\w*Rule|RegisterExtension|Before\w*|After\w*|Mock\w*|Spy\w*|Bean)\b/;

function declaredNames(member: SyntaxNode): string[] {
  if (member.type === 'import_declaration') return /([\w$]+)\s*;/.exec(member.text)?.slice(1) ?? [];
  const declarators = isType(member) ? [member] : member.childrenForFieldName('declarator');
  return declarators.flatMap((each) => each?.childForFieldName('name')?.text ?? []);
}

/** Takes out of a test file what does not compile, and what uses that. */
class JavaTestPruner {
  private readonly gone = new Set<string>();
  /** By the id of the node that each replaces. */
  private readonly cuts = new Map<number, TextEdit>();

  constructor(
    private readonly root: SyntaxNode,
    private readonly missing: string,
  ) {}

  /** Nothing when no type is left. */
  prune(source: string, lines: number[]): string | undefined {
    this.visit(this.root, (node) => lines.some((line) => spans(node, line)));
    // The compiler would name these uses only in a further run.
    for (let size = 0; size !== this.gone.size;) {
      size = this.gone.size;
      this.visit(this.root, (node) => this.mentionsWhatIsGone(node));
    }
    const isEmpty = membersOf(this.root).every((member) => !isType(member) || this.cuts.has(member.id));
    return isEmpty || this.cuts.size === 0 ? undefined : withEdits(source, [...this.cuts.values()]);
  }

  private mentionsWhatIsGone(node: SyntaxNode): boolean {
    if (node.type === 'import_declaration' || ![...this.gone].some((name) => node.text.includes(name)))
      return false;
    const locals = descendantsOf(node, 'variable_declarator', 'formal_parameter').map(
      (each) => each.childForFieldName('name')?.text,
    );
    const isMemberOfOther = ({ previousSibling }: SyntaxNode): boolean =>
      previousSibling?.type === '.' && previousSibling.previousSibling?.type !== 'this';
    return descendantsOf(node, 'identifier', 'type_identifier').some(
      (name) => this.gone.has(name.text) && !locals.includes(name.text) && !isMemberOfOther(name),
    );
  }

  private visit(owner: SyntaxNode, isBroken: (node: SyntaxNode) => boolean): void {
    for (const member of membersOf(owner).filter((each) => !this.cuts.has(each.id) && isBroken(each))) {
      const body = member.childForFieldName('body');
      // An error's line does not tell the head of a one-line method from its body, so the body is tried first.
      const isBodyFirst =
        !isType(member) &&
        member.startPosition.row === member.endPosition.row &&
        !body?.text.includes(NEEDS_NEW_CODE);
      const isHeadBroken =
        !isBodyFirst && member.namedChildren.some((part) => part && part.id !== body?.id && isBroken(part));
      if (isType(member) && !isHeadBroken) this.visit(member, isBroken);
      else if (body && !isHeadBroken && !isTestMethod(member)) this.stub(body);
      else if (
        member.type.endsWith('declaration') &&
        (isType(member) || !ACTS_UNSEEN.test(modifiersOf(member)))
      )
        this.drop(member);
      else this.drop(owner);
    }
  }

  private stub(body: SyntaxNode): void {
    this.cuts.set(
      body.id,
      replaceNode(body, `{ throw new LinkageError(${JSON.stringify(NEEDS_NEW_CODE + this.missing)}); }`),
    );
  }

  private drop(member: SyntaxNode): void {
    for (const name of declaredNames(member)) this.gone.add(name);
    this.cuts.set(member.id, replaceNode(member, ''));
  }
}

async function withoutErrors(
  file: string,
  source: string,
  errors: JavacError[],
): Promise<string | undefined> {
  if (!file.endsWith('.java')) return undefined;
  const missing = errors.map(missingName).find(Boolean) ?? 'the new API';
  const lines = errors.map(({ line }) => line);
  const pruned = await withSyntax('java', source, (root) =>
    new JavaTestPruner(root, missing).prune(source, lines),
  );
  return pruned === source ? undefined : pruned;
}

export async function unblock({ message }: LoadError, base: Tree): Promise<Map<string, string | undefined>> {
  const errors = compileErrorsIn(message);
  const edits = new Map<string, string | undefined>();
  for (const file of new Set(errors.map((error) => error.file).filter(isTestSource))) {
    const source = await base.read(file);
    const own = errors.filter((error) => error.file === file);
    if (source !== undefined) edits.set(file, await withoutErrors(file, source, own));
  }
  return edits;
}
