const FOR_TESTS = /(^|[\W_])(unit)?(test(s|ing)?|check|specs?)($|[\W_])/i;

/** A rule with its recipe, or an assignment with its continued lines. */
interface Block {
  /** Its targets or its variable. */
  head: string;
  text: string;
}

function blocksOf(text: string): Block[] {
  return text.split(/(?<=(?<!\\\r?)\n)(?=\S)/).map((block) => ({
    head: /^(?!#)(?:export\s+)?([^:=\n]*?)\s*[?+!]?[:=]/.exec(block)?.[1] ?? '',
    text: block,
  }));
}

const joined = (blocks: Block[]): string => blocks.map(({ text }) => text.replace(/\n?$/, '\n')).join('');
const gistOf = (blocks: Block[]): string =>
  joined(blocks)
    .replace(/^(#|\.PHONY).*/gm, '')
    .replace(/\n\s*\n/g, '\n')
    .trim();

/** The base's Makefile or justfile with the candidate's rules and variables for tests, and the rules that the base lacks. */
export function mergeRecipes(base: string, candidate: string): string {
  const [before, after] = [blocksOf(base), blocksOf(candidate)];
  const isTest = ({ head }: Block): boolean => FOR_TESTS.test(head);
  const tests = after.filter(isTest);
  if (gistOf(tests) === gistOf(before.filter(isTest))) return base;
  const [kept, production] = [before, after].map((blocks) => blocks.filter((block) => !isTest(block)));
  if (gistOf(kept ?? []) === gistOf(production ?? [])) return candidate;
  // The candidate's order holds, since a variable must be set before the rule that names it.
  const heads = new Set(after.map(({ head }) => head));
  const merged = after.flatMap((block) => {
    if (isTest(block) || !block.head) return block;
    const twins = before.filter(({ head }) => head === block.head);
    const isNewRule = twins.length === 0 && /^[^=\n]*:(?!=)/.test(block.text);
    return isNewRule ? block : (twins[after.filter(({ head }) => head === block.head).indexOf(block)] ?? []);
  });
  return joined([...merged, ...(kept ?? []).filter(({ head }) => head && !heads.has(head))]);
}
