import { parse, stringify } from 'smol-toml';
import type { Tree } from '../../../change/tree';
import { TEST_ANNOTATION } from './definitions';
import { mergePom } from './pom';

const TEST_SOURCE_SET =
  /(^|\/)src\/(test|it|testFixtures|[a-z]+Test)\/(java|kotlin|groovy|scala|resources)\//;
const MAIN_SOURCE_SET = /(^|\/)src\/main\/(java|kotlin|groovy|scala|resources)\//;
const TEST_CLASS = /(^|\/)(Test[A-Z]\w*|\w+(Tests?|IT|TestCase))\.java$/;
const TEST_DEPENDENCY =
  /^[ \t]*test\w*(Implementation|Api|CompileOnly|RuntimeOnly|AnnotationProcessor|Compile|Runtime)\b.*[^{,(\s][ \t]*\r?\n/gm;
/** A block at the top level ends with the first brace that is not indented. */
const TEST_BLOCK =
  /^(test|testing|tasks\.(test|(named|getByName)(<Test>)?\(['"]test['"].*\)|withType[(<]Test\b[^{\n]*))\s*\{(.*\}[ \t]*|[^]*?^\})(\r?\n|$)/gm;

export function isTestSource(file: string): boolean {
  return (
    TEST_SOURCE_SET.test(file) ||
    (!MAIN_SOURCE_SET.test(file) && (TEST_CLASS.test(file) || /(^|\/)tests?\//.test(file)))
  );
}

export async function testSideReason(file: string, candidate: Tree): Promise<string | false | undefined> {
  if (TEST_SOURCE_SET.test(file)) return 'in a test source set';
  // A package of the product may be named `test`, `spec` or `fixtures`.
  if (MAIN_SOURCE_SET.test(file)) return /(^|\/)(test|it)\/.*src\/main\//.test(file) ? undefined : false;
  if (!TEST_CLASS.test(file)) return undefined;
  const text = await candidate.read(file);
  return text === undefined || TEST_ANNOTATION.test(text) || /\bvoid main\(/.test(text)
    ? 'named like a test'
    : undefined;
}

export const mayHoldBothSides = (file: string): boolean =>
  /(^|\/)(pom\.xml|build\.gradle(\.kts)?|libs\.versions\.toml)$/.test(file);

function mergeBuildScript(base: string, candidate: string): string {
  const production = (text: string): string => text.replace(TEST_BLOCK, '').replace(TEST_DEPENDENCY, '');
  const tests = (text: string): string =>
    `\ndependencies {\n${text.replace(TEST_BLOCK, '').match(TEST_DEPENDENCY)?.join('') ?? ''}}\n${text.match(TEST_BLOCK)?.join('\n') ?? ''}`;
  const essence = (text: string): string => text.replace(/\s+/g, '').replace('dependencies{}', '');
  if (essence(production(base)) === essence(production(candidate))) return candidate;
  return essence(tests(base)) === essence(tests(candidate)) ? base : production(base) + tests(candidate);
}

/** An entry does nothing until a script uses it, so new ones travel, and changed ones stay as they were. */
function mergeCatalog(base: string, candidate: string): string {
  try {
    const [before, after] = [parse(base), parse(candidate)];
    const merged = Object.fromEntries(
      Object.keys({ ...after, ...before }).map((table) => [
        table,
        { ...(after[table] as object), ...(before[table] as object) },
      ]),
    );
    if (JSON.stringify(merged) === JSON.stringify(after)) return candidate;
    return JSON.stringify(merged).length === JSON.stringify(before).length ? base : stringify(merged);
  } catch {
    return base;
  }
}

export function mergeTestSide(
  file: string,
  base: string | undefined,
  candidate: string | undefined,
): string | undefined {
  if (base === undefined || candidate === undefined) return base;
  if (file.endsWith('.xml')) return mergePom(base, candidate);
  return file.endsWith('.toml') ? mergeCatalog(base, candidate) : mergeBuildScript(base, candidate);
}
