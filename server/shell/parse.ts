import { childrenOf, withSyntax, type SyntaxNode } from '../syntax/parser';
import { substitutionsIn, wordOf, type Word } from './words';

/** What stands between a statement and the one after it. */
export type Operator = '&&' | '||' | ';' | '|' | '&';

export interface Redirect {
  /** `>`, `>>`, `<`, `>&`, `&>`, `<<`, `<<<` and so on, without a descriptor. */
  operator: string;
  /** The file or descriptor; for a here-document, nothing. */
  target?: Word;
  /** As typed. A here-document's text runs over several lines and needs a newline after it. */
  text: string;
  substitutions: string[];
}

interface Joined {
  redirects: Redirect[];
  negated: boolean;
  next: Operator;
}

export interface SimpleCommand extends Joined {
  type: 'command';
  assignments: Word[];
  words: Word[];
  /** Where it stands in the parsed text, with its redirects. */
  span?: { start: number; end: number };
}

export interface CommandGroup extends Joined {
  type: 'subshell' | 'braces' | 'control';
  /** For `control` (loops, conditionals, functions), every statement inside, in the order of the text. */
  body: ShellStatement[];
  /** As typed, without its redirects. */
  text: string;
}

export type ShellStatement = SimpleCommand | CommandGroup;

export interface ShellScript {
  statements: ShellStatement[];
  /** False when part of the text is not valid shell; `statements` then holds what could be read. */
  complete: boolean;
}

const OPERATORS: Record<string, Operator> = { '&&': '&&', '||': '||', '|': '|', '|&': '|', '&': '&' };
const SEQUENCES = new Set([
  'program',
  'list',
  'pipeline',
  'ERROR',
  'do_group',
  'elif_clause',
  'else_clause',
  'case_item',
]);
const CONTROL = new Set([
  'if_statement',
  'for_statement',
  'c_style_for_statement',
  'while_statement',
  'case_statement',
  'function_definition',
]);
const PLAIN_WORDS = /^[ \t]*[\w./][\w@%+:,./-]*([ \t]+[\w@%+=:,./-]+)*[ \t]*$/;
const KEYWORDS = /^\s*(if|for|while|until|case|function|select|then|do|done|fi)\b/;

const joined = (): Joined => ({ redirects: [], negated: false, next: ';' });

function readChildren(node: SyntaxNode, into: ShellStatement[]): void {
  for (const child of node.children) {
    if (!child) continue;
    const last = into.at(-1);
    const operator = OPERATORS[child.type];
    if (operator && last) last.next = operator;
    else if (child.isNamed) readStatement(child, into);
  }
}

function readHeredoc(node: SyntaxNode, owner: ShellStatement, into: ShellStatement[]): void {
  const part = (type: string): SyntaxNode | undefined =>
    childrenOf(node).find((child) => child.type === type);
  const opening = node.text.slice(0, (part('heredoc_start')?.endIndex ?? node.endIndex) - node.startIndex);
  const bodyStart = node.text.indexOf('\n', opening.length);
  owner.redirects.push({
    operator: '<<',
    substitutions: substitutionsIn(node),
    text: opening + (bodyStart < 0 ? '' : node.text.slice(bodyStart)),
  });
  // The rest of the opening line, such as `| tail`, is parsed as part of the here-document.
  readChildren(node, into);
}

function readRedirect(node: SyntaxNode, owner: ShellStatement, into: ShellStatement[]): void {
  if (node.type === 'heredoc_redirect') return readHeredoc(node, owner, into);
  const operator = node.children.find((child) => child && !child.isNamed)?.type ?? '>';
  const [target, ...trailing] = childrenOf(node).filter((child) => child.type !== 'file_descriptor');
  const text = node.text.slice(0, (target?.endIndex ?? node.endIndex) - node.startIndex);
  owner.redirects.push({
    operator,
    target: target && wordOf(target),
    text,
    substitutions: substitutionsIn(node),
  });
  if (owner.type !== 'command') return;
  owner.words.push(...trailing.map(wordOf));
  if (owner.span) owner.span.end = Math.max(owner.span.end, node.endIndex);
}

function readCommand(node: SyntaxNode, into: ShellStatement[]): void {
  const span = { start: node.startIndex, end: node.endIndex };
  const command: SimpleCommand = { type: 'command', assignments: [], words: [], span, ...joined() };
  into.push(command);
  if (node.type === 'variable_assignment') return void command.assignments.push(wordOf(node));
  for (const child of node.children) {
    if (!child || child.type === 'comment') continue;
    if (child.type.endsWith('_redirect')) readRedirect(child, command, into);
    else if (child.type === 'variable_assignment' && command.words.length === 0)
      command.assignments.push(wordOf(child));
    else command.words.push(wordOf(child));
  }
}

function readGroup(type: CommandGroup['type'], node: SyntaxNode, into: ShellStatement[]): void {
  const body: ShellStatement[] = [];
  readChildren(node, body);
  into.push({ type, body, text: node.text, ...joined() });
}

function readStatement(node: SyntaxNode, into: ShellStatement[]): void {
  if (SEQUENCES.has(node.type) || node.type === 'redirected_statement') return readChildren(node, into);
  if (CONTROL.has(node.type)) return readGroup('control', node, into);
  switch (node.type) {
    case 'subshell':
      return readGroup('subshell', node, into);
    case 'compound_statement':
      return readGroup('braces', node, into);
    case 'command':
    case 'declaration_command':
    case 'unset_command':
    case 'test_command':
    case 'variable_assignment':
    case 'variable_assignments':
      return readCommand(node, into);
    case 'negated_command': {
      const first = into.length;
      readChildren(node, into);
      for (const statement of into.slice(first)) statement.negated = true;
      return;
    }
    case 'file_redirect':
    case 'heredoc_redirect':
    case 'herestring_redirect': {
      // The grammar hangs a redirect on the whole list before it; the shell gives it to the last command.
      if (node.parent?.firstChild?.id === node.id)
        into.push({ type: 'command', assignments: [], words: [], ...joined() });
      const owner = into.at(-1);
      if (owner) readRedirect(node, owner, into);
    }
  }
}

/** Reads POSIX or Bash text. Lists and pipelines come out flat, each statement with the operator after it. */
export async function parseShell(text: string): Promise<ShellScript> {
  // Most lines are a few plain words, which need no grammar loaded.
  if (PLAIN_WORDS.test(text) && !KEYWORDS.test(text)) {
    const words = [...text.matchAll(/\S+/g)].map(({ 0: word, index }) => ({
      text: word,
      value: word,
      literal: true,
      start: index,
    }));
    const span = { start: words[0]?.start ?? 0, end: text.trimEnd().length };
    return { statements: [{ type: 'command', assignments: [], words, span, ...joined() }], complete: true };
  }
  return withSyntax('bash', text, (root) => {
    const statements: ShellStatement[] = [];
    readChildren(root, statements);
    return { statements, complete: !root.hasError };
  });
}
