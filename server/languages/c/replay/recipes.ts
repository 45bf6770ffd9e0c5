import { blocksOf, type MakeBlock } from '../../../formats/make';

const FOR_TESTS = /(^|[\W_])(unit)?(test(s|ing)?|check|specs?)($|[\W_])/i;

const isRule = ({ text }: MakeBlock): boolean => /^[^=\n]*:(?!:?=)/.test(text);
const joined = (blocks: MakeBlock[]): string => blocks.map(({ text }) => text.replace(/\n?$/, '\n')).join('');
const gistOf = (blocks: MakeBlock[]): string =>
  joined(blocks)
    .replace(/^(#|\.PHONY).*/gm, '')
    .replace(/\n\s*\n/g, '\n')
    .trim();

/** The base's Makefile or justfile with the candidate's rules and variables for tests, and the rules that the base lacks. */
export function mergeRecipes(base: string, candidate: string): string {
  const [before, after] = [blocksOf(base), blocksOf(candidate)];
  const isTest = ({ head }: MakeBlock): boolean => FOR_TESTS.test(head);
  const tests = after.filter(isTest);
  if (gistOf(tests) === gistOf(before.filter(isTest))) return base;
  const productionOf = (blocks: MakeBlock[]): string => gistOf(blocks.filter((block) => !isTest(block)));
  if (productionOf(before) === productionOf(after)) return candidate;

  const known = new Set(before.map(({ head }) => head));
  const added = after.filter(({ head }) => head && !known.has(head));
  const merged = before.flatMap((block) => {
    if (!isTest(block)) return block;
    const twinsIn = (blocks: MakeBlock[]): MakeBlock[] => blocks.filter(({ head }) => head === block.head);
    const at = twinsIn(before).indexOf(block);
    return twinsIn(after).slice(at, at === twinsIn(before).length - 1 ? undefined : at + 1);
  });
  // A variable must be set before the rule that names it.
  const firstTestRule = merged.findIndex((block) => isTest(block) && isRule(block));
  const variables = added.filter((block) => isTest(block) && !isRule(block));
  merged.splice(firstTestRule < 0 ? merged.length : firstTestRule, 0, ...variables);
  return joined([...merged, ...added.filter(isRule)]);
}
