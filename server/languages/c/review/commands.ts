import { expanderFor, logicalLines, rulesIn, rulesReached } from '../../../formats/make';
import type { DeclaredLine, TestCommandRules } from '../../../questions/commands/rules';

const TARGETS = ['test', 'tests', 'check', 'unit', 'test-unit', 'unit-test'];

/** Projects of any language keep a Makefile. Its recipe is read and not run, since it may install or deploy too. */
async function declared(read: (name: string) => Promise<string | undefined>): Promise<DeclaredLine[]> {
  const lines: DeclaredLine[] = [];
  for (const source of ['GNUmakefile', 'Makefile', 'makefile', 'justfile', 'Justfile']) {
    const text = (await read(source)) ?? '';
    const rules = rulesIn(text, /just/i.test(source) ? 'just' : 'make');
    // A variable that make itself computes stays as it is, which keeps its line from being run.
    const expand = expanderFor(text, (name, written) => (/^(MAKE|CURDIR|PWD)$/.test(name) ? written : ''));
    for (const target of TARGETS) {
      const recipe = rulesReached(rules, [target]).flatMap((rule) => rule.lines);
      const commands = recipe.flatMap((line) => logicalLines(line.text)).map((line) => line.text.trim());
      lines.push({
        source,
        line: commands
          .filter(Boolean)
          .map((command) => `(${expand(command)})`)
          .join('\n'),
      });
    }
  }
  return lines.filter(({ line }) => line !== '');
}

export const commands: TestCommandRules = { declared };
