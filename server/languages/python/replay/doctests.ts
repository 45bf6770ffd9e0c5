import type { Change } from '../../../change/tree';
import type { TestIdentity } from '../../../lab/runners/runner';
import { childrenOf, withSyntax, type SyntaxNode } from '../../../syntax/parser';
import { definitionOf, statementsOf } from './definitions';

/** Where the docstring of a module, class or function stands, or would stand. */
interface Docstring {
  start: number;
  end: number;
  text: string;
  /** What must follow a docstring that is put where there is none. */
  separator: string;
}

export const holdsDoctests = (text: string | undefined): boolean => /^\s*(r?["']{3})?>>> /m.test(text ?? '');

/** Each runs from a prompt to the next blank line. A raw string reads the same text in another way. */
const examplesIn = (docstring: string): string =>
  [/^r/i.test(docstring), ...(docstring.match(/>>> .*(\r?\n[ \t]*\S.*)*/g) ?? [])].join('\n\n');

/** The examples, and the lines that say whose they are. While these stay the same, no parser is needed. */
const outlineOf = (source: string): string | undefined =>
  source.match(/>>> .*(\r?\n[ \t]*\S.*)*|^[ \t]*(async|def|class)\b.*|\w*("{3}|'{3})/gm)?.join('\n');

function docstringOf(block: SyntaxNode, source: string): Docstring | undefined {
  const first = childrenOf(block).find(({ type }) => type !== 'comment');
  if (!first) return undefined;
  const start = first.startIndex;
  if (first.type === 'expression_statement' && first.firstNamedChild?.type === 'string')
    return { start, end: first.endIndex, text: first.text, separator: '' };
  const indent = source.slice(source.lastIndexOf('\n', start - 1) + 1, start);
  return { start, end: start, text: '', separator: indent.trim() ? '; ' : `\n${indent}` };
}

/** By dotted name, the module's own being empty. Of two with one name, as with overloads, the later counts. */
function docstringsIn(source: string): Promise<Map<string, Docstring>> {
  const found = new Map<string, Docstring>();
  const visit = (block: SyntaxNode, names: string[], hasMembers: boolean): void => {
    const docstring = docstringOf(block, source);
    const name = names.join('.');
    if (docstring && (docstring.text || !found.get(name)?.text)) found.set(name, docstring);
    for (const definition of hasMembers ? statementsOf(block).map(definitionOf) : [])
      if (definition) visit(definition.body, [...names, definition.name], definition.isClass);
  };
  return withSyntax('python', source, (root) => (visit(root, [], true), found));
}

/** The base's code with the candidate's doctests. */
export async function mergeDoctests(base: string, candidate: string): Promise<string> {
  if ((!holdsDoctests(base) && !holdsDoctests(candidate)) || outlineOf(base) === outlineOf(candidate))
    return base;
  const [before, after] = [await docstringsIn(base), await docstringsIn(candidate)];
  let merged = base;
  for (const [name, { start, end, text, separator }] of [...before].sort(
    ([, a], [, b]) => b.start - a.start,
  )) {
    const later = after.get(name)?.text;
    if (later && (holdsDoctests(later) || holdsDoctests(text)) && examplesIn(later) !== examplesIn(text))
      merged = merged.slice(0, start) + later + separator + merged.slice(end);
  }
  return merged;
}

/** A doctest is named after what it documents, which the base may lack. */
export async function newHomeOf({ file, titles }: TestIdentity, change: Change): Promise<string | undefined> {
  if (!change.production.includes(file)) return undefined;
  const [base, candidate] = [await change.base.read(file), await change.candidate.read(file)];
  if (base === undefined) return file;
  const known = await docstringsIn(base);
  return [...(await docstringsIn(candidate ?? '')).keys()].find(
    (name) => !known.has(name) && titles.at(-1)?.endsWith(`.${name}`),
  );
}
