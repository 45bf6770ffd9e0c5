import { escapeRegExp } from '../platform/text';
import { supportFor, type ChangeLanguage, type TestDefinition } from './language';
import type { Tree } from './tree';

/** A test as a run reported it. */
interface NamedTest {
  file: string;
  titles: string[];
  occurrence: number;
  line?: number;
}

function matchesTitle(written: string, reported: string): boolean {
  if (!written.includes('*')) return written === reported;
  return new RegExp(`^${written.split('*').map(escapeRegExp).join('.*')}$`, 's').test(reported);
}

/** How many titles match, counted from the test's own title out to its suites. */
function agreement(definition: TestDefinition, titles: string[]): number {
  let count = 0;
  while (
    count < Math.min(titles.length, definition.titles.length) &&
    matchesTitle(definition.titles.at(-1 - count) ?? '', titles.at(-1 - count) ?? '')
  )
    count += 1;
  return count;
}

/** Finds where tests are written in one state of the project. Each file is parsed once. */
export class Definitions<Language extends ChangeLanguage = ChangeLanguage> {
  private readonly parsed = new Map<string, Promise<{ lines: string[]; tests: TestDefinition[] }>>();

  constructor(
    private readonly tree: Tree,
    readonly languages: readonly Language[],
  ) {}

  private parse(file: string): Promise<{ lines: string[]; tests: TestDefinition[] }> {
    const parsing =
      this.parsed.get(file) ??
      this.tree.read(file).then(async (text) => ({
        lines: text?.split(/\r?\n/) ?? [],
        tests:
          (text === undefined
            ? undefined
            : await (await supportFor(this.languages, file))?.tests?.findTests?.(file, text)) ?? [],
      }));
    this.parsed.set(file, parsing);
    return parsing;
  }

  async find({ file, titles, occurrence, line }: NamedTest): Promise<TestDefinition | undefined> {
    const { tests } = await this.parse(file);
    // A subtest or a row of a table may have no definition of its own, so fall back on its parent's.
    for (let own = titles; own.length > 0; own = own.slice(0, -1)) {
      const plain = [...own.slice(0, -1), (own.at(-1) ?? '').replace(/(?<=^\w+)[[(].*$/s, '')];
      const scored = tests.map((test) => {
        const score = Math.max(agreement(test, own), agreement(test, plain));
        return { test, score: score === 0 ? 0 : score + (test.titles.at(-1)?.includes('*') ? 0 : 0.5) };
      });
      const best = scored.reduce((most, { score }) => Math.max(most, score), 0);
      const found = scored.filter(({ score }) => score === best && score > 0).map(({ test }) => test);
      if (found.length > 0) return found.find((test) => test.line === line) ?? found[occurrence] ?? found[0];
    }
    return tests.findLast((test) => line !== undefined && test.line <= line && line <= test.endLine);
  }

  async sourceOf(test: NamedTest): Promise<string | undefined> {
    const definition = await this.find(test);
    return (
      definition &&
      (await this.parse(test.file)).lines.slice(definition.line - 1, definition.endLine).join('\n')
    );
  }
}
