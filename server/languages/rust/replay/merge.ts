import { withEdits, type TextEdit } from '../../../change/edits';
import { doctestsIn } from './doctests';
import { outlineOf, type Body, type RustSource, type RustSpan } from './items';

const codeIn = (docs: RustSource[]): string =>
  doctestsIn(docs)
    .map(({ code }) => code)
    .join('\n');

/** Documentation is replaced whole, and only where its examples differ. */
function docEdits(before: RustSource[], after: RustSource[], place: number): TextEdit[] {
  if (codeIn(before) === codeIn(after)) return [];
  const start = before[0]?.start ?? place;
  return [
    { start, end: start, text: after.map(({ text }) => `${text.trimEnd()}\n`).join('') },
    ...before.map(({ start, end }) => ({ start, end, text: '' })),
  ];
}

/** The edits to the base's text that give it the candidate's tests. Those inside an item that it lacks have no place. */
function testEdits(before: Body, after: Body, base: string, candidate: string): TextEdit[] {
  const edits = docEdits(before.docs, after.docs, before.opening);
  const unmatched = new Map(before.items.map((item) => [item.key, item]));
  let place = before.start;
  for (const item of after.items) {
    const old = unmatched.get(item.key);
    const text = candidate.slice(item.start, item.end);
    unmatched.delete(item.key);
    place = old?.end ?? place;
    if (!item.isTest) {
      if (old) edits.push(...docEdits(old.docs, item.docs, old.own.start));
      if (old?.body && item.body) edits.push(...testEdits(old.body, item.body, base, candidate));
    } else if (!old) {
      edits.push({ start: place, end: place, text: `\n\n${text}\n` });
    } else if (base.slice(old.start, old.end) !== text) {
      edits.push({ start: old.start, end: old.end, text });
    }
  }
  const removed = [...unmatched.values()].filter(({ isTest }) => isTest);
  return [...edits, ...removed.map(({ start, end }) => ({ start, end, text: '' }))];
}

/** A file without its test items, documentation and layout. */
function productionOf(text: string, body: Body): string {
  const testParts = ({ docs, items }: Body): RustSpan[] => [
    ...docs,
    ...items.flatMap((item) =>
      item.isTest ? item : [...item.docs, ...(item.body ? testParts(item.body) : [])],
    ),
  ];
  const gaps = testParts(body).map(({ start, end }) => ({ start, end, text: ' ' }));
  // White space counts inside a string, which may span lines.
  return withEdits(text, gaps)
    .replace(/"(?:[^"\\]|\\.)*"|\s+/gs, (found) => (found.startsWith('"') ? found : ' '))
    .trim();
}

/** The base's source with the candidate's test modules, test functions and doctests. */
export async function mergeSource(base: string, candidate: string): Promise<string> {
  const [before, after] = await Promise.all([outlineOf(base), outlineOf(candidate)]);
  const edits = testEdits(before, after, base, candidate);
  if (edits.length === 0) return base;
  return productionOf(base, before) === productionOf(candidate, after) ? candidate : withEdits(base, edits);
}
