import { blank } from '../../../../formats/mask';
import { wordsIn } from '../../../../formats/lines';
import type { TextRange } from '../../../../formats/positions';
import { commandsIn, type CMakeCommand } from '../../formats/cmake';
import { Branches, holdsFlags, isForLinker, OTHER_COMPILER, reachable, type FlagList } from './words';

const WORD = /(?:\$\{[^{}]*\}|[^\s";>\\])+/g;
const TAKES_FLAGS = /^((add|target)_(compile|link)_options|add_definitions)$/;
const SETS_PROPERTIES = /^set_(property|(target|source_files|directory)_properties)$/;
const IS_TRIAL = /check|try_|support|if_|_if$|test_?flag/;

/** The words of arguments. A generator expression gives its results, unless it is for another compiler. */
function wordsOf(args: TextRange[]): TextRange[] {
  let foreignDepth = 0;
  return args.flatMap(({ text, start }) => {
    // An unquoted expression may run over several arguments.
    if (foreignDepth > 0 || (text.includes('$<') && OTHER_COMPILER.test(text.replace(/\s-.*|>:-.*/s, '')))) {
      foreignDepth += text.split('$<').length - text.split('>').length;
      return [];
    }
    const opened = text.replace(/(?<=\$<IF:.*),(?=-)/g, ' ').replace(/(?<=>|SHELL|INTERFACE):/g, blank);
    return wordsIn(opened, start, WORD);
  });
}

/** The variable that a command sets or extends, and the values. */
function assignmentOf({ name, args }: CMakeCommand): { variable: string; values: TextRange[] } | undefined {
  const extending =
    /^(list|string)$/.test(name) && /^(APPEND|PREPEND|INSERT|CONCAT)$/.test(args[0]?.text ?? '');
  const [variable, ...values] = name === 'set' ? args : extending ? args.slice(1) : [];
  const cache = values.findIndex(({ text }) => text === 'CACHE');
  return variable && { variable: variable.text, values: cache < 0 ? values : values.slice(0, cache) };
}

/** The arguments that a command hands to the compiler or the linker itself. */
function handedOver({ name, args }: CMakeCommand): { values: TextRange[]; isForLinker: boolean }[] {
  if (TAKES_FLAGS.test(name)) return [{ values: args, isForLinker: name.includes('link') }];
  if (!SETS_PROPERTIES.test(name)) return [];
  return args.flatMap(({ text }, at) =>
    /^(INTERFACE_)?(COMPILE|LINK)_(FLAGS|OPTIONS)/.test(text)
      ? [
          {
            values: args.slice(at + 1, name === 'set_property' ? undefined : at + 2),
            isForLinker: isForLinker(text),
          },
        ]
      : [],
  );
}

const variablesIn = (args: TextRange[]): string[] =>
  args.flatMap(({ text }) => text.match(/(?<=\$\{)[\w.-]+(?=\})/g) ?? []);

/** The flags that a CMake file gives to the compiler, directly or through its variables, without trying them first. */
export function flagsInCMake(text: string): FlagList[] {
  const branches = new Branches();
  const all = commandsIn(text);
  const commands = all.filter(({ name, args }) => {
    const condition = args.map((arg) => arg.text).join(' ');
    if (name === 'if') branches.enter(condition);
    else if (name === 'elseif' || name === 'else') branches.turn(name === 'else' ? '' : condition);
    else if (name === 'endif') branches.leave();
    return !branches.isForeign;
  });
  const assignments = commands.flatMap((command) => assignmentOf(command) ?? []);
  if (
    assignments.some(
      ({ variable, values }) =>
        /^CMAKE_(C|CXX)_COMPILER$/.test(variable) && OTHER_COMPILER.test(values[0]?.text ?? ''),
    )
  )
    return [];

  const uses = assignments.map(({ variable, values }) => [variable, variablesIn(values)] as const);
  const trials = all.filter(({ name }) => IS_TRIAL.test(name));
  const tried = new Set(trials.flatMap(({ args }) => wordsOf(args).map((word) => word.text)));
  // A list that a loop or a function takes apart may be tried flag by flag.
  const handled = all.filter(({ name }) => IS_TRIAL.test(name) || (name === 'foreach' && trials.length > 0));
  const triedLists = reachable(
    handled.flatMap(({ args }) => [...variablesIn(args), ...args.map((arg) => arg.text)]),
    uses,
  );

  const direct = commands.flatMap(handedOver);
  const named = uses
    .map(([name]) => name)
    .filter((name) => holdsFlags(name) || (/WARN/i.test(name) && !OTHER_COMPILER.test(name)));
  const used = reachable([...named, ...direct.flatMap(({ values }) => variablesIn(values))], uses);
  const indirect = assignments
    .filter(
      ({ variable }) => used.has(variable) && (variable.startsWith('CMAKE_') || !triedLists.has(variable)),
    )
    .map(({ variable, values }) => ({ values, isForLinker: isForLinker(variable) }));
  return [...direct, ...indirect].map(({ values, isForLinker }) => ({
    words: wordsOf(values).filter((word) => !tried.has(word.text)),
    isForLinker,
  }));
}
