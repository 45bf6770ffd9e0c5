import type { DeclaredLine, TestCommandRules } from '../../../questions/commands/rules';
import { blocksOf, logicalLines, type MakeBlock } from '../formats/make';

const TARGETS = ['test', 'tests', 'check', 'unit', 'test-unit', 'unit-test'];
const DEEPEST = 6;

const linesOf = ({ text }: MakeBlock): string[] => logicalLines(text).map((line) => line.text.trim());

/** A variable that make would compute stays as it is, which keeps its line from being run. */
function expanded(text: string, blocks: MakeBlock[], depth = 0): string {
  return text.replace(/\$\$|\$[({](\w+)[)}]|\{\{ ?(\w+) ?\}\}/g, (whole, made?: string, just?: string) => {
    const name = made ?? just;
    if (!name) return '$';
    const values = blocks
      .filter(({ head }) => head === name)
      .flatMap((block) => /^[^:=]*:?=\s*(.*)/.exec(linesOf(block)[0] ?? '')?.[1] ?? []);
    if (values.length === 0) return /^(MAKE|CURDIR|PWD)$/.test(name) ? whole : '';
    return depth < DEEPEST ? expanded(values[0] ?? '', blocks, depth + 1) : whole;
  });
}

/** A target's recipe, after those of its prerequisites. */
function recipeOf(target: string, blocks: MakeBlock[], depth = 0): string[] {
  const rules = blocks.filter(({ head }) => head.split(/\s+/).includes(target));
  return rules.flatMap((block) => {
    const [heading = '', ...recipe] = linesOf(block);
    const needs = /^[^:=]*:(?!=)([^=;]*)$/.exec(heading)?.[1];
    if (needs === undefined || depth > DEEPEST) return [];
    return [
      ...(needs.match(/\S+/g) ?? []).flatMap((need) => recipeOf(need, blocks, depth + 1)),
      ...recipe.filter(Boolean).map((line) => `(${expanded(line.replace(/^[@+-]+/, ''), blocks)})`),
    ];
  });
}

/** Projects of any language keep a Makefile. Its recipe is read and not run, since it may install or deploy too. */
async function declared(read: (name: string) => Promise<string | undefined>): Promise<DeclaredLine[]> {
  const lines: DeclaredLine[] = [];
  for (const source of ['GNUmakefile', 'Makefile', 'makefile', 'justfile', 'Justfile']) {
    const blocks = blocksOf((await read(source)) ?? '');
    lines.push(...TARGETS.map((target) => ({ source, line: recipeOf(target, blocks).join('\n') })));
  }
  return lines.filter(({ line }) => line !== '');
}

export const commands: TestCommandRules = { declared };
