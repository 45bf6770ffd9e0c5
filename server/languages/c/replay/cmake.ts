/** A command of a CMake file, with the comments before it. */
export interface Command {
  name: string;
  args: string[];
  start: number;
  /** Where its name stands. */
  nameAt: number;
  end: number;
}

const TOKEN = /#\[(=*)\[[^]*?\]\1\]|#.*|\[(=*)\[[^]*?\]\2\]|"(?:[^"\\]|\\[^])*"|[()]|(?:[^\s()"#\\]|\\.)+/g;
const OPENS_BLOCK = /^(if|foreach|while|function|macro|block)$/;
const TEST_COMMAND = /^(enable_testing|add_test|set_tests_properties|\w+_(discover|add)_tests)$/;
const TEST_NAME =
  /(^|[\W_])(unit)?test(s|ing)?($|[\W_])|[a-z]Tests?\b|\b(CTest|GoogleTest|GTest|googletest|Catch2?|doctest)\b|(^|_)(TEST(S|ING)?|gtest)(_|$)/;

export function commandsOf(text: string): Command[] {
  const commands: Command[] = [];
  let depth = 0;
  let current: Command | undefined;
  for (const { 0: token, index } of text.matchAll(TOKEN)) {
    if (token.startsWith('#')) continue;
    current ??= {
      name: token.toLowerCase(),
      args: [],
      start: commands.at(-1)?.end ?? 0,
      nameAt: index,
      end: 0,
    };
    if (token === '(') depth += 1;
    else if (token !== ')' && depth > 0) current.args.push(token.replace(/^"|"$/g, ''));
    else if (token === ')' && --depth <= 0) {
      commands.push({ ...current, end: index + 1 });
      [current, depth] = [undefined, 0];
    }
  }
  return commands;
}

/** Top-level commands, and blocks as a whole. */
function unitsOf(commands: Command[]): Command[][] {
  const units: Command[][] = [];
  let depth = 0;
  for (const command of commands) {
    if (depth <= 0) units.push([]);
    units.at(-1)?.push(command);
    if (OPENS_BLOCK.test(command.name)) depth += 1;
    if (command.name.startsWith('end') && OPENS_BLOCK.test(command.name.slice(3))) depth -= 1;
  }
  return units;
}

function sidesOf(text: string): { tests: string[]; production: string[] } {
  const commands = commandsOf(text);
  const isOfTests = (args: string[]): boolean => args.slice(0, 2).some((arg) => TEST_NAME.test(arg));
  const programs = commands
    .filter(({ name, args }) => name === 'add_executable' && isOfTests(args))
    .map(({ args }) => args[0]);
  const isTest = ({ name, args: [first = '', second = ''] }: Command): boolean =>
    TEST_COMMAND.test(name) ||
    programs.includes(first) ||
    (name !== 'project' &&
      (TEST_NAME.test(first) || (/^(list|file|set_property)$/.test(name) && TEST_NAME.test(second))));
  const sides = { tests: [] as string[], production: [] as string[] };
  for (const unit of unitsOf(commands)) {
    const isForTests =
      unit.some(isTest) && !unit.some((each) => each.name === 'add_library' && !isTest(each));
    sides[isForTests ? 'tests' : 'production'].push(text.slice(unit[0]?.nameAt, unit.at(-1)?.end));
  }
  return sides;
}

/** The base's targets, then the candidate's tests. */
export function mergeLists(base: string, candidate: string): string {
  const [before, after] = [sidesOf(base), sidesOf(candidate)];
  if (before.tests.join() === after.tests.join()) return base;
  if (before.production.join() === after.production.join()) return candidate;
  return [...before.production, ...after.tests, ''].join('\n');
}
