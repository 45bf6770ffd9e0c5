import path from 'node:path';
import { insertion, type TextEdit } from '../../../change/edits';
import { functionsIn, isFunction, type NamedFunction } from '../../../change/source/functions';
import { isDeclaration, isName } from '../../../change/source/names';
import { statementsOf } from '../../../change/source/statements';
import type { ParsedFile } from '../../../change/source/tree';
import { escapeRegExp } from '../../../platform/text';
import type { PinnedCall, WitnessRules, TestText } from '../../../questions/search/rules';
import { withVariable, type CallInput, type PlainValue } from '../../../questions/search/values';
import { requireProbe } from './load-probe';
import { testFromScript } from './script-test';

const isTyped = ({ file }: ParsedFile): boolean => /\.[cm]?tsx?$/.test(file);
const isStatic = ({ node }: NamedFunction): boolean => node.children.some(({ type }) => type === 'static');

/** The name under which its module exports the function, or its class. */
function exportedName(fn: NamedFunction): string | undefined {
  const assigned = /^(?:module\.)?exports(?:\.(\w+))?$|^default$/.exec(fn.nameNode.text);
  if (assigned && !fn.owner) return assigned[1] ?? 'default';
  const own = fn.owner ?? fn.nameNode.text;
  const name = `${escapeRegExp(own)}(?![\\w$.])`;
  const find = (pattern: string): RegExpExecArray | null =>
    new RegExp(pattern, 'm').exec(fn.node.source.text);
  if (find(String.raw`^export (function\*?|const|let|var|class)\s+${name}`)) return own;
  if (find(String.raw`^(export default|module\.exports =)\s+((function|class)\s+)?${name}`)) return 'default';
  const listed = find(
    String.raw`^(?:export|module\.exports =)\s*\{[^}]*?(?:(\w+): *)?\b${name}(?: as (\w+))?`,
  );
  return listed
    ? (listed[1] ?? listed[2] ?? own)
    : find(String.raw`^(?:module\.)?exports\.(\w+) = ${name}`)?.[1];
}

/** What a test would call the function, or its class. */
function localName(fn: NamedFunction): string {
  const exported = exportedName(fn) ?? fn.name;
  const own = fn.owner ?? fn.node.child('name')?.text ?? fn.name;
  if (exported !== 'default') return exported;
  const stem = path.posix
    .parse(fn.node.source.file)
    .name.replace(/\W+(.?)/g, (_, next: string) => next.toUpperCase());
  return /^(default|exports)$/.test(own) ? stem : own;
}

function instrument(fn: NamedFunction, target: number): TextEdit[] {
  const { node, body, name, owner } = fn;
  const { source } = node;
  const probe = `${isTyped(source) ? '(globalThis as any)' : 'globalThis'}.process.probativeWitness`;
  const atEnd = (subject: string): TextEdit =>
    insertion(source.text.length, `\n;${probe}.loaded(${target}, () => [[], {}]${subject});\n`);
  const blocks = functionsIn(source)
    .flatMap((each) => each.body.all(/^statement_block$/))
    .filter(({ parent }) => parent && !isFunction(parent));
  const marks = [...new Set(blocks)].map(({ start }, at) => insertion(start + 1, `${probe}.entered(${at});`));
  if (!/_(declaration|definition)$/.test(node.type)) {
    const wrap = `${probe}.wrap(${target})${isTyped(source) ? ' as <T,>(fn: T) => T' : ''}`;
    return [insertion(node.start, `(${wrap})(`), insertion(node.end, ')'), ...marks, atEnd('')];
  }
  const constructor = functionsIn(source).find((each) => each.owner === owner && each.name === 'constructor');
  const receiver = owner && constructor && !isStatic(fn) ? ', this' : '';
  const directive = statementsOf(body).find(({ text }) => /^['"]use \w+['"]$/.test(text))?.parent;
  return [
    insertion(directive?.end ?? body.start + 1, `;${probe}.called(${target}, arguments${receiver});`),
    ...(receiver && constructor
      ? [insertion(constructor.body.end - 1, `;${probe}.made(this, arguments);`)]
      : []),
    ...marks,
    atEnd(owner ? `, ${owner}, ${JSON.stringify(name)}` : `, ${name}`),
  ];
}

function spell(value: PlainValue, quote = "'"): string {
  if (typeof value === 'string' && quote === "'")
    return `'${JSON.stringify(value)
      .slice(1, -1)
      .replace(/\\.|'/g, (mark) => (mark === '\\"' ? '"' : mark === "'" ? "\\'" : mark))}'`;
  if (typeof value !== 'object' || !value) return JSON.stringify(value);
  if (value.kind === 'code' || value.kind === 'float')
    return value.kind === 'code' ? value.text : String(value.value);
  if ('items' in value) return `[${value.items.map((item) => spell(item, quote)).join(', ')}]`;
  const keyOf = (key: PlainValue): string =>
    key === '__proto__'
      ? `[${spell(key, quote)}]`
      : typeof key === 'string' && /^[a-zA-Z_$][\w$]*$/.test(key)
        ? key
        : spell(key, quote);
  const fields = value.entries.map(([key, item]) => `${keyOf(key)}: ${spell(item, quote)}`);
  return fields.length > 0 ? `{ ${fields.join(', ')} }` : '{}';
}

function spellCall(fn: NamedFunction, input: CallInput, start = localName(fn), quote = "'"): string {
  const listOf = (isForReceiver?: boolean): string =>
    input
      .flatMap((each) => (each.isForReceiver === isForReceiver ? spell(each.value, quote) : []))
      .join(', ');
  const receiver = isStatic(fn) ? start : `new ${start}(${listOf(true)})`;
  return `${fn.owner ? `${receiver}.${fn.name}` : start}(${listOf()})`;
}

/** The path of a module as this test file would write it. */
function specifierOf(file: string, tests: ParsedFile): string {
  const relative = path.posix.relative(path.posix.dirname(tests.file), file).replace(/^(?!\.)/, './');
  const extension = /(?:from |require\()['"]\.[^'"]*?(\.[cm]?[jt]sx?)?['"]/.exec(tests.text);
  if (extension && !extension[1]) return relative.replace(/\.[jt]sx?$/, '');
  return extension?.[1]?.includes('j') ? relative.replace(/ts(x?)$/, 'js') : relative;
}

/** An assertion in the file's own library, and the parameter that its tests take for it. */
function assertionIn(
  { text }: ParsedFile,
  call: string,
  expected: string | undefined,
): [code: string, parameter: string] {
  const throwing = `() => ${call}`;
  if (/\bexpect\(/.test(text)) {
    const [equals, throws] = /\)\.to\.\w/.test(text) ? ['to.eql', 'to.throw'] : ['toEqual', 'toThrow'];
    return [expected ? `expect(${call}).${equals}(${expected})` : `expect(${throwing}).${throws}()`, ''];
  }
  const isOwn = /\bt\.(is|equal|same|deepEqual|true|ok)\(/.test(text);
  const equals = isOwn ? (/\bt\.same\(/.test(text) ? 't.same' : 't.deepEqual') : 'assert.deepStrictEqual';
  return [
    expected ? `${equals}(${call}, ${expected})` : `${isOwn ? 't' : 'assert'}.throws(${throwing})`,
    isOwn ? 't' : '',
  ];
}

function writeTest({ fn, input, result }: PinnedCall, tests: ParsedFile): TestText {
  const { text, root } = tests;
  const quote = text.split('"').length > text.split("'").length ? '"' : "'";
  const end = /;\s*$/m.test(text) ? ';' : '';
  const declared = new Set(
    root.tokens
      .filter((token) => isName(token) && !token.above(isFunction) && isDeclaration(token))
      .map((token) => token.text),
  );
  const isModule = /^import /m.test(text);
  const imports: string[] = [];
  const bring = (binding: string, from: string): void =>
    void imports.push(
      `${isModule ? `import ${binding} from ${spell(from, quote)}` : `const ${binding} = require(${spell(from, quote)})`}${end}\n`,
    );

  const name = localName(fn);
  const dotted = [
    ...text.matchAll(new RegExp(String.raw`(?<![\w.])(\w+)\.${escapeRegExp(name)}\(`, 'g')),
  ].find(([, holder = '']) => declared.has(holder));
  if (!declared.has(name) && !dotted)
    bring(exportedName(fn) === 'default' ? name : `{ ${name} }`, specifierOf(fn.node.source.file, tests));
  const argument = 'value' in result ? result.argument : undefined;
  const [passed, given] = argument === undefined ? [input] : withVariable(input, argument, 'given');
  const call = spellCall(fn, passed, declared.has(name) ? name : dotted?.[0].slice(0, -1), quote);
  const steps = given === undefined ? [] : [`const given = ${spell(given, quote)}`, call];
  const [assertion, parameter] = assertionIn(
    tests,
    given === undefined ? call : 'given',
    'value' in result ? spell(result.value, quote) : undefined,
  );
  if (assertion.startsWith('assert.') && !declared.has('assert')) bring('assert', 'node:assert');

  const shown = spellCall(fn, input, name, quote === '"' ? "'" : '"').replace(/[^ -~]/g, '?');
  const title = `${shown.length > 60 ? `${shown.slice(0, 57)}...` : shown} keeps its new result`;
  const declare = /(?<![\w.])it\(/.test(text) ? 'it' : 'test';
  const indent = /^[ \t]+(?=[^\s*])/m.exec(text)?.[0] ?? '  ';
  const body = [...steps, assertion].map((line) => `${indent}${line}${end}\n`).join('');
  const code = `${declare}(${spell(title, quote)}, (${parameter}) => {\n${body}})${end}\n`;
  const lastImport = root.named.findLast(
    (each) => each.type === 'import_statement' || /^(const|let|var) [^=]+= require\(/.test(each.text),
  );
  return {
    titles: [title],
    insertions: [
      ...imports.map((line) => ({ line: (lastImport?.span.endLine ?? 0) + 1, text: line })),
      {
        line: tests.lineAt(text.length) + Number(!text.endsWith('\n')),
        text: `${text.endsWith('\n') ? '' : '\n'}\n${code}`,
      },
    ],
  };
}

export const witness: WitnessRules = {
  nonFinite: ['Infinity', '-Infinity', 'NaN'].map((text) => ({ kind: 'code', text })),
  accessOf(fn) {
    const { node, name, owner } = fn;
    const isPlain = !node.children.some(
      ({ type, text }) => /^(async|\*|get|set)$/.test(type) || /^(private|protected)$/.test(text),
    );
    const isReachable = owner
      ? node.type === 'method_definition' && /^(?!constructor$)\w+$/.test(name)
      : node.type !== 'method_definition' && node.parent?.type !== 'pair';
    return isPlain && isReachable && !node.above(isFunction) && exportedName(fn) ? 'public' : undefined;
  },
  instrument,
  prepare(run, folder) {
    run.env.PROBATIVE_WITNESS = folder;
    requireProbe(run, 'witness-calls.cjs');
  },
  spell: (value) => spell(value),
  spellCall: (fn, input) => spellCall(fn, input),
  writeTest,
  testFromScript,
};
