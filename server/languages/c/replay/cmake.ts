import { commandsIn, type CMakeCommand } from '../formats/cmake';

const OPENS_BLOCK = /^(if|foreach|while|function|macro|block)$/;
const TEST_COMMAND = /^(enable_testing|add_test|set_tests_properties|\w+_(discover|add)_tests)$/;
const TEST_NAME =
  /(^|[\W_])(unit)?test(s|ing)?($|[\W_])|[a-z]Tests?\b|\b(CTest|GoogleTest|GTest|googletest|Catch2?|doctest)\b|(^|_)(TEST(S|ING)?|gtest)(_|$)/;

/** Top-level commands, and blocks as a whole. */
function unitsOf(commands: CMakeCommand[]): CMakeCommand[][] {
  const units: CMakeCommand[][] = [];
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
  const commands = commandsIn(text);
  const isOfTests = (values: string[]): boolean => values.slice(0, 2).some((arg) => TEST_NAME.test(arg));
  const programs = commands
    .filter(({ name, values }) => name === 'add_executable' && isOfTests(values))
    .map(({ values }) => values[0]);
  const isTest = ({ name, values: [first = '', second = ''] }: CMakeCommand): boolean =>
    TEST_COMMAND.test(name) ||
    programs.includes(first) ||
    (name !== 'project' &&
      (TEST_NAME.test(first) || (/^(list|file|set_property)$/.test(name) && TEST_NAME.test(second))));
  const sides = { tests: [] as string[], production: [] as string[] };
  for (const unit of unitsOf(commands)) {
    const isForTests =
      unit.some(isTest) && !unit.some((each) => each.name === 'add_library' && !isTest(each));
    sides[isForTests ? 'tests' : 'production'].push(text.slice(unit[0]?.start, unit.at(-1)?.end));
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
