import type { TestDefinition } from '../../../change/language';
import { doctestTitle } from '../runners/cargo-test';
import { doctestsIn } from './doctests';
import { isTestFunction, outlineOf, type Body, type Item, type RustSource } from './items';

function doctestsOf(docs: RustSource[], item: string): TestDefinition[] {
  return doctestsIn(docs).map(({ line, endLine }) => ({ titles: [doctestTitle(item)], line, endLine }));
}

/** The grammar does not look inside a macro such as `proptest!`. */
function testsInMacro({ own }: Item, modules: string[]): TestDefinition[] {
  const found = [...own.text.matchAll(/\bfn\s+(\w+)/g)].map(({ 1: name = '', index }) => ({
    titles: [...modules, name],
    line: own.line + own.text.slice(0, index).split('\n').length - 1,
  }));
  return found.map((test, at) => ({ ...test, endLine: (found[at + 1]?.line ?? own.endLine + 1) - 1 }));
}

function testsIn(body: Body, modules: string[], isTestCode: boolean): TestDefinition[] {
  return body.items.flatMap((item) => {
    const { name, own, type } = item;
    if (isTestFunction(item)) return { titles: [...modules, name], line: own.line, endLine: own.endLine };
    if (/^(macro_invocation|expression_statement)$/.test(type))
      return item.isTest || (isTestCode && own.text.includes('#[test]')) ? testsInMacro(item, modules) : [];
    const inner = item.body
      ? testsIn(item.body, type === 'mod_item' ? [...modules, name] : modules, isTestCode || item.isTest)
      : [];
    return [...doctestsOf([...item.docs, ...(item.body?.docs ?? [])], name), ...inner];
  });
}

export async function findTests(file: string, text: string): Promise<TestDefinition[]> {
  if (!file.endsWith('.rs')) return [];
  const outline = await outlineOf(text);
  const module = /([^/]+?)(?:\/mod)?\.rs$/.exec(file)?.[1]?.replace(/^(lib|main)$/, '') ?? '';
  return [...doctestsOf(outline.docs, module), ...testsIn(outline, [], /(^|\/)tests\b/.test(file))];
}
