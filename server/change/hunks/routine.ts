// Finds the hunks that only reword a message, move code or remove it. Few reviewers would ask for a test of those.
import { surplus } from '../lists';
import type { Node } from '../source/tree';
import { joinedText } from './help-text';
import type { Hunk } from './hunks';
import { meaningOf, significantTokensOf, type CodeRow } from './rows';

/** Moved code often has a line or two adapted to its new place, such as the function's name. */
const MOVED_SHARE = 0.75;
/** In a message, this share of the words are plain ones. In SQL, markup or a command line, fewer are. */
const PLAIN_SHARE = 0.7;
const PLAIN_WORD = /^\W*\p{L}[\p{Ll}'’-]*\W*$/u;
const STRING = /string|^jsx_text$/;

/** A long template has many tokens, and is read once. */
const messages = new WeakMap<Node, boolean>();

function isMessage({ tokens }: Node): boolean {
  const words = tokens
    .filter(({ type }) => STRING.test(type))
    .flatMap(({ text }) => text.replace(/^\w*["']|\\n/g, ' ').match(/\S+/g) ?? [])
    .filter((word) => /[\p{L}\d=<>]/u.test(word));
  return (
    words.length >= 3 && words.filter((word) => PLAIN_WORD.test(word)).length >= words.length * PLAIN_SHARE
  );
}

function isInMessage(token: Node): boolean {
  const part = token.above(/^(template_)?string$/) ?? token;
  if (part.type !== '+' && !STRING.test(part.type)) return false;
  const text = joinedText(part);
  if (!messages.has(text)) messages.set(text, isMessage(text));
  return messages.get(text) === true;
}

const codeOf = (rows: CodeRow[]): string =>
  significantTokensOf(rows)
    .filter((token) => !isInMessage(token))
    .map(meaningOf)
    .join(' ');

/** The code of each row that has a word outside its messages, without its indentation. */
const linesOf = (rows: CodeRow[]): string[] =>
  rows.map((row) => codeOf([row]).trim()).filter((line) => /\w/.test(line));

/** These must be all the hunks of the change, since code may move to another file. */
export function routineAmong(hunks: Hunk[]): Set<Hunk> {
  const lines = new Map(
    hunks.map((hunk) => [hunk, { old: linesOf(hunk.rows.removed), fresh: linesOf(hunk.rows.added) }]),
  );
  const all = [...lines.values()];
  const [allOld, allFresh] = [
    new Set(all.flatMap(({ old }) => old)),
    new Set(all.flatMap(({ fresh }) => fresh)),
  ];
  /** A line that a hunk both removes and adds has not moved: only its indentation or its order has changed. */
  const hasMoved = (own: string[], opposite: string[], everywhere: Set<string>): boolean =>
    surplus(own, opposite).filter((line) => everywhere.has(line)).length >= own.length * MOVED_SHARE;

  const routine = [...lines].filter(([{ rows }, { old, fresh }]) => {
    const { removed, added } = rows;
    if (removed.length > 0 && (added.length === 0 || codeOf(removed) === codeOf(added))) return true;
    // Code that moves into a function leaves a shorter call behind.
    const isExtracted = old.length > 2 * fresh.length && hasMoved(old, fresh, allFresh);
    return fresh.length > 0 && (hasMoved(fresh, old, allOld) || isExtracted);
  });
  const moved = new Set(routine.flatMap(([{ kind, fn }]) => (kind === 'new-function' && fn ? fn.name : [])));
  const callsByNewName = ({ swaps }: Hunk): boolean =>
    swaps?.every(([, fresh]) => moved.has(fresh.text)) === true;
  return new Set([...routine.map(([hunk]) => hunk), ...hunks.filter(callsByNewName)]);
}
