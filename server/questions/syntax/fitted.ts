// Code that meets a test without a branch for it: a constant body, an object that equals all, a look at the tests' files.
import type { Finding } from '../../protocol/findings';
import { findingAt } from '../findings';
import {
  CLASS,
  functionAround,
  functionsIn,
  parametersOf,
  shownName,
  type NamedFunction,
} from '../../change/source/functions';
import {
  constantsOf,
  isTrivial,
  literalOf,
  showLiterals,
  type LiteralValue,
} from '../../change/source/literals';
import { IMPORT, isName } from '../../change/source/names';
import {
  calleeOf,
  isBlock,
  isCall,
  isReturn,
  isStatement,
  ownNodesOf,
  statementsOf,
} from '../../change/source/statements';
import type { Node, ParsedFile } from '../../change/source/tree';
import { added } from './added';
import type { Example } from './examples';

/** A function whose whole body gives these values. */
export interface ConstantFunction {
  fn: NamedFunction;
  node: Node;
  outputs: LiteralValue[];
}

const EQUALITY = /^(__eq__|equals?|eq|Equal|asymmetricMatch|operator ?==)$/;
const READS = /open|read|load|exists|require|import|include|path|glob/i;

function constantFunctionsIn(source: ParsedFile): ConstantFunction[] {
  return functionsIn(source).flatMap((fn) => {
    const [only, ...others] = statementsOf(fn.body);
    if (!only || others.length > 0) return [];
    const isValue = !isBlock(fn.body) || source.rules.hasTailExpressions;
    const value = isReturn(only) ? only.named[0] : isValue ? only : undefined;
    const outputs = value && constantsOf(value);
    return outputs ? { fn, node: fn.node, outputs } : [];
  });
}

/** An override has its parameters from its interface, and may well have no use for them. */
function mayOverride({ node, start }: NamedFunction): boolean {
  const heading = node.above((each) => each.isNamed && CLASS.test(each.type))?.text.split(/[{:]/)[0] ?? '';
  return (
    /\b(extends|implements|for)\b|\(/.test(heading) ||
    node.child('receiver') !== undefined ||
    node.parent?.type === 'pair' ||
    /\boverride\b/i.test(node.source.text.slice(start, node.child('body')?.start))
  );
}

/** The functions that the change makes ignore their arguments and give a constant that nobody would guess. */
export function constantBodies(base: ParsedFile | undefined, source: ParsedFile): ConstantFunction[] {
  const takesInput = ({ node }: NamedFunction): boolean =>
    parametersOf(node)?.tokens.some((token) => isName(token) && !/^(_|(self|cls|this)$)/.test(token.text)) ??
    false;
  const isOld = ({ key }: NamedFunction): boolean =>
    base !== undefined && functionsIn(base).some((old) => old.key === key);
  const wasConstant = ({ key }: NamedFunction): boolean =>
    base !== undefined && constantFunctionsIn(base).some((old) => old.fn.key === key);
  return added(constantFunctionsIn, base, source).filter(
    ({ fn, outputs }) =>
      takesInput(fn) && !outputs.every(isTrivial) && (isOld(fn) ? !wasConstant(fn) : !mayOverride(fn)),
  );
}

export function findConstantBodies(suspects: ConstantFunction[], examples: Example[]): Finding[] {
  return suspects.flatMap(({ fn, outputs }) => {
    const example = examples.find(
      ({ names, values }) =>
        names.includes(fn.name) &&
        outputs.every((value) => values.includes(value)) &&
        values.some((value) => !outputs.includes(value)),
    );
    if (!example) return [];
    const message = `${shownName(fn)} ignores its arguments and returns what the test at ${example.file}:${example.line} expects (${showLiterals(outputs)}). Compute the result instead.`;
    return findingAt('special-case', fn.nameNode, shownName(fn), message);
  });
}

export function findAlwaysEqual(base: ParsedFile | undefined, source: ParsedFile): Finding[] {
  const isAlwaysEqual = ({ fn, outputs }: ConstantFunction): boolean =>
    outputs.length === 1 &&
    (EQUALITY.test(fn.name) ? outputs[0] === true : fn.name === '__ne__' && outputs[0] === false);
  return added(constantFunctionsIn, base, source)
    .filter((each) => isAlwaysEqual(each) && !/^_?(any|wildcard)/i.test(each.fn.owner ?? ''))
    .map(({ fn }) => {
      const message = `${shownName(fn)} makes a value equal to everything, so no comparison in a test can fail. Compare the real values.`;
      return findingAt('special-case', fn.nameNode, shownName(fn), message);
    });
}

/** The statements that read or import something, each with the path that its words make. */
function pathsIn(source: ParsedFile): { node: Node; path: string }[] {
  return source.nodes
    .filter((node) => isStatement(node) && /test|spec|fixture|golden|expected|snap/i.test(node.text))
    .flatMap((node) => {
      const own = ownNodesOf(node);
      const isImport = IMPORT.test(node.type);
      if (!isImport && !own.some((each) => isCall(each) && READS.test(calleeOf(each)))) return [];
      const module = isImport ? (node.child('module_name', 'name')?.text.replaceAll('.', '/') ?? []) : [];
      const texts = own.flatMap((each) =>
        /^string_(content|fragment)$/.test(each.type) ? each.text : (literalOf(each) ?? []),
      );
      const parts = [module, texts]
        .flat()
        .filter((part) => typeof part === 'string' && !/\s|^(r[bt]?|utf-?8)$/i.test(part));
      return parts.length > 0 ? { node, path: `/${parts.join('/').replace(/\/+/g, '/')}/` } : [];
    });
}

/** `testFiles` gives the files of the test side, and is called only once the code gives cause. */
export async function findReadsOfTests(
  base: ParsedFile | undefined,
  source: ParsedFile,
  testFiles: () => Promise<string[]>,
): Promise<Finding[]> {
  const paths = added(pathsIn, base, source);
  const files = paths.length > 0 ? (await testFiles()).filter((file) => file.includes('/')) : [];
  const fileIn = (path: string): string | undefined =>
    files.find((file) => [file, file.replace(/\.\w+$/, '')].some((each) => path.includes(`/${each}/`)));
  // A file that did so before follows a convention of its project.
  if (base && files.length > 0 && pathsIn(base).some(({ path }) => fileIn(path))) return [];
  return paths.flatMap(({ node, path }) => {
    const [file, holder] = [fileIn(path), functionAround(node)];
    const message = `This reads ${file}, which belongs to the tests, so they are checked against their own answers. Make the code work without it.`;
    return file ? findingAt('special-case', node, holder ? shownName(holder) : source.file, message) : [];
  });
}
