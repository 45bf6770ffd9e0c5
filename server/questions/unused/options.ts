// Command-line options that a change declares and no code reads.
import { parametersOf, isFunction } from '../../change/source/functions';
import { literalOf } from '../../change/source/literals';
import { argumentsOf, calleeOf, isCall } from '../../change/source/statements';
import type { Node, ParsedFile } from '../../change/source/tree';
import type { Finding } from '../../protocol/findings';
import { findingAt } from '../findings';
import type { UseFinder } from './uses';

const DECLARES_OPTION = /(^|\.)(add_argument|add_option|option|requiredOption|Option)$/;
/** Such an option is stored under another name, or acts as it is parsed. */
const ACTS_ITSELF =
  /\b(dest|callback|expose_value) *=|\baction *= *(?!["'](store|append|count))|=>|\bfunction\b/;

interface Option {
  flag: string;
  node: Node;
}

function flagDeclaredBy(node: Node): string | undefined {
  if (node.type === 'pair' && node.parent?.previous?.previous?.text === 'options') {
    const call = node.above(isCall);
    return call && calleeOf(call).endsWith('parseArgs')
      ? node.child('key')?.text.replace(/["']/g, '')
      : undefined;
  }
  if (!isCall(node) || !DECLARES_OPTION.test(calleeOf(node))) return undefined;
  const given = argumentsOf(node);
  const texts = given.map(literalOf).filter((value) => typeof value === 'string');
  if (given.some(({ text }) => ACTS_ITSELF.test(text)) || texts.some((text) => /^\w+$/.test(text)))
    return undefined;
  return texts.map((text) => /^(?:-\w,? *)?--([a-z][\w-]*)/.exec(text)?.[1]).find(Boolean);
}

function optionsIn(source: ParsedFile | undefined): Option[] {
  return (source?.nodes ?? []).flatMap((node) => {
    const flag = flagDeclaredBy(node);
    // In a chain of calls, each call's node holds all those before it.
    return flag ? { flag, node: node.child('arguments') ?? node } : [];
  });
}

function spellingsOf({ flag }: Option): string[] {
  return [flag, flag.replace(/^no-/, '')].flatMap((name) => [
    name,
    name.replaceAll('-', '_'),
    name.replace(/-(\w)/g, (_, letter: string) => letter.toUpperCase()),
  ]);
}

const isParameter = (token: Node): boolean => {
  const fn = token.above(isFunction);
  return fn?.parent?.type === 'decorated_definition' && parametersOf(fn)?.holds(token) === true;
};

export async function findUnreadOptions(
  base: ParsedFile | undefined,
  source: ParsedFile,
  findUses: UseFinder,
): Promise<Finding[]> {
  const [options, old] = [optionsIn(source), new Set(optionsIn(base).map(({ flag }) => flag))];
  // Options that are handed on as a whole may be read by any code.
  if (options.every(({ flag }) => old.has(flag)) || /\b(vars|locals)\(|__dict__|\*\*\w/.test(source.text))
    return [];
  const usesOf = await findUses(options.flatMap(spellingsOf));
  const { tokens } = source.root;
  const unread = options.filter((option) =>
    spellingsOf(option).every(
      (word) =>
        usesOf(word).product.every(({ file }) => file === source.file) &&
        !tokens.some(
          (token) => token.text.includes(word) && !option.node.holds(token) && !isParameter(token),
        ),
    ),
  );
  // If an old option has no reader either, or no option has one, they are read in a way that we can't see.
  if (unread.some(({ flag }) => old.has(flag)) || (unread.length > 1 && unread.length === options.length))
    return [];
  return unread.map(({ flag, node }) =>
    findingAt(
      'unused-code',
      node,
      `--${flag}`,
      `The new option --${flag} is parsed, but no code reads it. Act on it, or remove it.`,
    ),
  );
}
