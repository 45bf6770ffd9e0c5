import { diffLines } from 'diff';
import { surplus } from '../../change/lists';
import type { ParsedFile } from '../../change/source/tree';
import { nameOf, type TestRun } from '../../lab/results';
import type { Finding } from '../../protocol/findings';
import type { ReviewContext } from '../context';
import { findingOnLines } from '../findings';
import { asksLess } from './edits';
import type { TestCode } from './versions';

const LONGEST_QUOTE = 100;
/** A regenerated folder of snapshots needs no warning for each. */
const MOST_FINDINGS = 10;

/** Lines of the base that gave way to others. */
interface Rewrite {
  file: string;
  oldLine: number;
  oldEndLine: number;
  line: number;
  was: string;
  now: string;
}

const wordsOf = (text: string): string[] => text.match(/[^\s,;"'`]+/g) ?? [];

async function rewritesIn(file: string, before: TestCode, after: TestCode): Promise<Rewrite[]> {
  const [old, text] = [await before.tree.read(file), await after.tree.read(file)];
  const parts =
    old && text && !text.includes('\0') ? (diffLines(old, text, { maxEditLength: 5000 }) ?? []) : [];
  const rewrites: Rewrite[] = [];
  let [oldLine, line] = [1, 1];
  for (const [at, { added, removed, count, value: was }] of parts.entries()) {
    const now = parts[at + 1]?.added ? (parts[at + 1]?.value ?? '') : '';
    if (removed && wordsOf(was).join() !== wordsOf(now).join())
      rewrites.push({ file, oldLine, oldEndLine: oldLine + count - 1, line, was, now });
    [oldLine, line] = [oldLine + (added ? 0 : count), line + (removed ? 0 : count)];
  }
  return rewrites;
}

/** The `lines` that start at `line`, less their comments, unless those are all. */
function withoutComments(lines: string, line: number, source: ParsedFile | undefined): string {
  const offset = source?.startOfLine(line) ?? 0;
  const code = (source?.comments ?? []).reduceRight(
    (text, { start, end }) =>
      text.slice(0, Math.max(0, start - offset)) + text.slice(Math.max(0, end - offset)),
    lines,
  );
  return code.trim() || lines;
}

/** Each text from a little before the place where they first differ. */
function quotesOf(was: string, now: string): [string, string] {
  const [old = '', fresh = ''] = [was, now].map((text) => text.trim().replace(/\s+/g, ' '));
  const differsAt = [...old].findIndex((letter, at) => letter !== fresh[at]);
  const start = Math.max(0, (differsAt < 0 ? old.length : differsAt) - LONGEST_QUOTE + 30);
  const quoted = (text: string): string =>
    text &&
    `\`${start > 0 ? '…' : ''}${text.slice(start, start + LONGEST_QUOTE)}${text.length > start + LONGEST_QUOTE ? '…' : ''}\``;
  return [quoted(old), quoted(fresh) || 'nothing'];
}

/** Shows the old beside the new for old tests that fail on the change and were moved along with it. */
export async function findRewrittenExpectations(
  moved: TestRun[],
  edited: string[],
  [before, after]: [TestCode, TestCode],
  replay: ReviewContext,
): Promise<Finding[]> {
  const rewrites: Rewrite[] = [];
  for (const file of moved.length > 0 ? edited : [])
    rewrites.push(...(await rewritesIn(file, before, after)));
  const changesValues = async ({ file, oldLine, oldEndLine, line, was, now }: Rewrite): Promise<boolean> => {
    const old = await before.nodesIn(file, { line: oldLine, endLine: oldEndLine });
    // Data, or the inside of a long string.
    if (old.length === 0) return !/^\s*(#|\/\/)/.test(was) && surplus(wordsOf(was), wordsOf(now)).length > 0;
    return asksLess(old, await after.nodesIn(file, { line, endLine: line + now.split('\n').length - 2 }));
  };
  const isInATest = async ({ file, oldLine }: Rewrite): Promise<boolean> =>
    (await before.testsIn(file)).some((test) => test.line <= oldLine && oldLine <= test.endLine);

  const findings = new Map<Rewrite, Finding>();
  for (const test of moved) {
    if (findings.size >= MOST_FINDINGS) break;
    const written = await before.definitions.find(test);
    const told = new Set(wordsOf(`${test.message} ${nameOf(test)} ${test.file}`));
    const scored: [Rewrite, number][] = [];
    for (const rewrite of rewrites) {
      const isOwn =
        rewrite.file === test.file &&
        written !== undefined &&
        rewrite.oldLine <= written.endLine &&
        written.line <= rewrite.oldEndLine;
      const isShared =
        (rewrite.file === test.file || (await before.testsIn(rewrite.file)).length === 0) &&
        !(await isInATest(rewrite));
      if (!(isOwn || isShared) || !(await changesValues(rewrite))) continue;
      // The failure usually quotes the value that was expected.
      const isQuoted = surplus(wordsOf(rewrite.was), wordsOf(rewrite.now)).some((word) => told.has(word));
      scored.push([rewrite, 2 * Number(isOwn) + Number(isQuoted)]);
    }
    const [rewrite] = scored.sort((a, b) => b[1] - a[1])[0] ?? [];
    if (!rewrite || findings.has(rewrite)) continue;
    const [was, now] = quotesOf(
      withoutComments(rewrite.was, rewrite.oldLine, await before.parse(rewrite.file)),
      withoutComments(rewrite.now, rewrite.line, await after.parse(rewrite.file)),
    );
    const name = replay.redact(nameOf(test));
    const message = replay.redact(
      `"${name}" as the base has it fails with the change, and what it expects was rewritten: ${was} became ${now}. Check that the new behaviour is meant.`,
    );
    const text = (await after.tree.read(rewrite.file)) ?? '';
    const line = Math.min(rewrite.line, text.trimEnd().split('\n').length);
    findings.set(
      rewrite,
      findingOnLines(
        'rewritten-expectation',
        { file: rewrite.file, name, message },
        { line, endLine: line },
        text,
      ),
    );
  }
  return [...findings.values()];
}
