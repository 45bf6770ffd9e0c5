import { copyFileSync } from 'node:fs';
import path from 'node:path';
import { assetPath } from '../../../platform/paths';
import { addToVariable } from '../../../questions/coverage/tool';
import { insertion } from '../../../change/edits';
import type { PinnedCall, WitnessRules, TestText } from '../../../questions/search/rules';
import { withVariable, type CallInput, type PlainValue } from '../../../questions/search/values';
import { CLASS, type NamedFunction } from '../../../change/source/functions';
import { IMPORT } from '../../../change/source/names';
import type { ParsedFile } from '../../../change/source/tree';
import { testFromScript, usesUnittest } from './script-test';

const BUILTIN_ERROR =
  /^(Value|Type|Key|Index|ZeroDivision|Overflow|Runtime|Assertion|NotImplemented|Attribute|Lookup|Recursion|OS|Unicode\w*)Error$|^(Exception|StopIteration)$/;

function spell(value: PlainValue): string {
  if (value === null) return 'None';
  if (typeof value === 'boolean') return value ? 'True' : 'False';
  if (typeof value !== 'object') return JSON.stringify(value);
  if (value.kind === 'code') return value.text;
  if (value.kind === 'float') return String(value.value).replace(/^-?\d+$/, '$&.0');
  if (value.kind === 'map')
    return `{${value.entries.map((entry) => entry.map(spell).join(': ')).join(', ')}}`;
  const items = value.items.map(spell).join(', ');
  if (value.kind === 'set') return items ? `{${items}}` : 'set()';
  return value.kind === 'list' ? `[${items}]` : `(${items}${value.items.length === 1 ? ',' : ''})`;
}

const decoratorsOf = ({ node, start }: NamedFunction): string => node.source.text.slice(start, node.start);

function spellCall(fn: NamedFunction, input: CallInput, start = fn.owner ?? fn.name): string {
  const listOf = (isForReceiver: boolean): string =>
    input
      .filter((each) => Boolean(each.isForReceiver) === isForReceiver)
      .map(({ name, value }) => `${name ? `${name}=` : ''}${spell(value)}`)
      .join(', ');
  const receiver = /@(static|class)method/.test(decoratorsOf(fn)) ? '' : `(${listOf(true)})`;
  return `${start}${fn.owner ? `${receiver}.${fn.name}` : ''}(${listOf(false)})`;
}

function writeTest({ fn, module, input, result }: PinnedCall, tests: ParsedFile, serial: number): TestText {
  const statements = tests.root.named.filter(({ type }) => IMPORT.test(type));
  const isImported = (name: string): boolean =>
    statements.some(({ tokens }) => tokens.some(({ text }) => text === name));
  const imports: string[] = [];
  /** The way that the file already reaches this name, or a new import. */
  const reach = (name: string): string => {
    const dotted = new RegExp(String.raw`(?<![\w.])(\w+)(\.\w+)*\.${name}\b`).exec(tests.text);
    if (dotted && isImported(dotted[1] ?? '')) return dotted[0];
    const isBound = statements.some(
      ({ type, text }) =>
        type === 'import_from_statement' &&
        new RegExp(String.raw`\bimport\b[^]*\b${name}\b(?! as)`).test(text),
    );
    if (!isBound) imports.push(`from ${module} import ${name}\n`);
    return name;
  };
  const argument = 'value' in result ? result.argument : undefined;
  const [passed, given] = argument === undefined ? [input] : withVariable(input, argument, 'given');
  const call = spellCall(fn, passed, reach(fn.owner ?? fn.name));
  const isUnittest = usesUnittest(tests);
  const runner = isUnittest ? 'unittest' : 'pytest';
  if (!new RegExp(`^import ${runner}\\b`, 'm').test(tests.text) && (isUnittest || 'error' in result))
    imports.push(`import ${runner}\n`);

  let body: string[];
  if ('error' in result) {
    const error = BUILTIN_ERROR.test(result.error) ? result.error : reach(result.error);
    // A generator raises nothing until it is read.
    const read = fn.node.all(/^yield$/).length > 0 ? `list(${call})` : call;
    body = [`with ${isUnittest ? 'self.assertRaises' : 'pytest.raises'}(${error}):`, `    ${read}`];
  } else {
    const returned = result.isLazy ? `list(${call})` : call;
    const [actual, expected] = [given === undefined ? returned : 'given', spell(result.value)];
    const isSingleton = /^(None|True|False)$/.test(expected);
    body = [
      ...(given === undefined ? [] : [`given = ${spell(given)}`, call]),
      isUnittest
        ? `self.assertEqual(${actual}, ${expected})`
        : `assert ${actual} ${isSingleton ? 'is' : '=='} ${expected}`,
    ];
  }
  const stem = `test_${fn.name.replace(/^_+/, '')}_changed_result`;
  const number = serial + tests.text.split(`def ${stem}`).length;
  const name = number > 1 ? `${stem}_${number}` : stem;
  const suite = name.replace(/(?:^|_)(.)/g, (_, letter: string) => letter.toUpperCase());
  const indented = (lines: string[]): string[] => lines.map((line) => `    ${line}`);
  const test = [`def ${name}(${isUnittest ? 'self' : ''}):`, ...indented(body)];
  const code = (isUnittest ? [`class ${suite}(unittest.TestCase):`, ...indented(test)] : test).join('\n');
  const main = tests.root.named.find(({ text }) => text.startsWith('if __name__'));
  const end = tests.lineAt(tests.text.length) + Number(!tests.text.endsWith('\n'));
  return {
    titles: isUnittest ? [suite, name] : [name],
    insertions: [
      ...imports.map((text) => ({ line: (statements.at(-1)?.span.endLine ?? 0) + 1, text })),
      main
        ? { line: main.span.line, text: `${code}\n\n\n` }
        : { line: end, text: `${tests.text.endsWith('\n') ? '' : '\n'}\n\n${code}\n` },
    ],
  };
}

export const witness: WitnessRules = {
  hasNamedArguments: true,
  nonFinite: ['inf', '-inf', 'nan'].map((name) => ({ kind: 'code', text: `float("${name}")` })),
  accessOf(fn) {
    const holder = fn.node.above((each) => each.isNamed && CLASS.test(each.type));
    const isNested = holder?.above((each) => each.isNamed && CLASS.test(each.type)) !== undefined;
    const isSpecial = fn.name.startsWith('__') || /property|\.setter|overload/.test(decoratorsOf(fn));
    if (fn.node.type !== 'function_definition' || fn.node.text.startsWith('async') || isNested || isSpecial)
      return undefined;
    return fn.name.startsWith('_') || fn.owner?.startsWith('_') ? 'private' : 'public';
  },
  instrument: ({ node, owner = '', name }, target) => [
    insertion(
      node.source.text.length,
      `\n__import__("probative_witness").watch(globals(), ${target}, "${owner}", "${name}")\n`,
    ),
  ],
  prepare(run, folder) {
    copyFileSync(assetPath('probes', 'witness_calls.py'), path.join(folder, 'probative_witness.py'));
    addToVariable(run, 'PYTHONPATH', folder, path.delimiter);
    // Both versions must walk a set in the same order.
    run.env.PYTHONHASHSEED ??= '0';
  },
  spell,
  spellCall,
  writeTest,
  testFromScript,
};
