// Turns a script into a file with one test.
import path from 'node:path';
import { withEdits } from '../../../change/edits';
import { reindented } from '../../../change/source/indent';
import type { Node } from '../../../change/source/tree';
import type { ScriptToKeep, TestFile } from '../../../questions/search/rules';

const RUNNERS = /['"](node:test|vitest|@jest\/globals|bun:test|mocha|ava)['"]/;
const IMPORT_CALL = /^(require|import)\(/;

/** The statement's text, with the relative paths of its imports as a file in another folder would write them. */
function movedTo(folder: string, statement: Node): string {
  const edits = statement
    .all(/^string$/)
    .filter(
      ({ text, parent }) =>
        /^['"]\.\.?[/'"]/.test(text) &&
        (parent?.type === 'import_statement' || IMPORT_CALL.test(parent?.parent?.text ?? '')),
    )
    .map(({ start, end, text, source }) => {
      const target = path.posix.join(path.posix.dirname(source.file), text.slice(1, -1));
      const specifier = path.posix.relative(`/${folder}`, `/${target}`).replace(/^(?!\.\.)/, './');
      return { start: start - statement.start + 1, end: end - statement.start - 1, text: specifier };
    });
  return withEdits(statement.text, edits);
}

export function testFromScript({ script, neighbour, subject, expectations }: ScriptToKeep): TestFile {
  const folder = path.posix.dirname(neighbour.file);
  const statements = script.root.named.filter(({ type }) => type !== 'hash_bang_line');
  const imports = statements.filter(({ type }) => type === 'import_statement');
  const isModule = imports.length > 0 || /^import /m.test(neighbour.text);
  const isTyped = /tsx?$/.test(neighbour.file);
  const bring = (binding: string, from: string): string =>
    isModule ? `import ${binding} from '${from}';` : `const ${binding} = require('${from}');`;

  const runner = RUNNERS.exec(neighbour.text)?.[1];
  const declare = runner !== 'ava' && /(?<![\w.])it\(/.test(neighbour.text) ? 'it' : 'test';
  const usesExpect =
    /\bexpect\(.*\)\.to[A-Z]/.test(neighbour.text) && !/^(node:test|mocha)$/.test(runner ?? '');
  const isCaptured = expectations.length > 0;
  const hasAssert = imports.some(({ text }) => /^import (\* as )?assert\b/.test(text));
  const header = [
    runner &&
      bring(
        runner === 'ava' ? declare : `{ ${usesExpect && isCaptured ? 'expect, ' : ''}${declare} }`,
        runner,
      ),
    isCaptured && !usesExpect && !hasAssert && bring('assert', 'node:assert'),
    isCaptured && bring('{ format }', 'node:util'),
    ...imports.map((each) => movedTo(folder, each)),
    ...(isModule && /\brequire\(/.test(script.text)
      ? [bring('{ createRequire }', 'node:module'), 'const require = createRequire(import.meta.url);']
      : []),
  ];
  const capture = [
    `const output${isTyped ? ': string[]' : ''} = [];`,
    `const log = (...values${isTyped ? ': unknown[]' : ''}) => output.push(...format(...values).split('\\n'));`,
    'const console = { ...globalThis.console, log, info: log, warn: log, error: log };',
  ];
  const calls = statements
    .filter((each) => !imports.includes(each))
    .map((each, at, all) => {
      // A script often ends by starting its own asynchronous function.
      const isAwaited =
        at === all.length - 1 &&
        /\basync\b|\.then\(/.test(script.text) &&
        each.named[0]?.type === 'call_expression';
      return reindented(
        each,
        '  ',
        (isAwaited ? 'await ' : '') + movedTo(folder, each).replace(/\bprocess\.exit\(0?\)/g, 'undefined'),
      );
    });
  const assertions = expectations.map(({ text, isWholeLine, isPrinted }) => {
    const [part, whole] = [JSON.stringify(text), isWholeLine ? 'output' : "output.join('\\n')"];
    return usesExpect
      ? `expect(${whole})${isPrinted ? '' : '.not'}.toContain(${part});`
      : `assert.ok(${isPrinted ? '' : '!'}${whole}.includes(${part}), output.join('\\n'));`;
  });
  const name = `${subject.replace(/[^\w-]/g, '-')} keeps its new behaviour`;
  const own = (lines: string[]): string[] => lines.map((line) => `  ${line}`);
  const lines = [
    ...header.filter(Boolean),
    `\n${declare}('${name}', async (${runner === 'ava' ? 't' : ''}) => {`,
    ...own(isCaptured ? capture : []),
    ...calls,
    ...own([...assertions, ...(runner === 'ava' ? ['t.pass();'] : [])]),
    '});',
  ];
  const ending = /([._-](test|spec))?\.\w+$/.exec(neighbour.file)?.[0] ?? '';
  // Node.js reads a module's syntax only from a file that is marked as one.
  const isUnmarked = isModule && !/^import /m.test(neighbour.text) && runner === 'node:test';
  const file = `${subject}-regression${isUnmarked ? ending.replace(/\.c?js$/, '.mjs') : ending}`;
  return { file: path.posix.join(folder, file), name, code: `${lines.join('\n').trimStart()}\n` };
}
