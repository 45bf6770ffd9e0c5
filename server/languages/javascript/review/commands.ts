import { findProgram } from '../../../platform/programs';
import type { DeclaredLine, TestCommandRules } from '../../../questions/commands/rules';
import { roleOfTarget } from '../../../shell/roles';
import { quote } from '../../../shell/words';
import { manifestOf } from '../formats/package-json';
import { LOCKFILES, managerAt } from '../replay/commands';

const SCRIPT_CALL =
  /\b(npm|pnpm|yarn|bun(?= run))(?: -s| --silent)?(?: run(?:-script)?| exec)? ([\w:.-]+)(?: --(?= ))?/g;
const KNOWN_RUNNER = /\b(jest|vitest|mocha)\b|--test\b/;
const DEEPEST_SCRIPT = 5;

/** A script with the scripts that it calls written out. */
function spelledOut(name: string, scripts: Map<string, string>, depth = 0): string {
  const text = [`pre${name}`, name].flatMap((each) => scripts.get(each) ?? []).join(' && ');
  return text.replace(SCRIPT_CALL, (call, manager: string, called: string) => {
    if (scripts.has(called) && depth < DEEPEST_SCRIPT) return spelledOut(called, scripts, depth + 1);
    return manager !== 'npm' && KNOWN_RUNNER.test(called) ? called : call;
  });
}

async function declared(read: (name: string) => Promise<string | undefined>): Promise<DeclaredLine[]> {
  const scripts = new Map(
    Object.entries({ ...(manifestOf(await read('package.json')).scripts as object) }).filter(
      (entry): entry is [string, string] => typeof entry[1] === 'string',
    ),
  );
  const others = [...scripts.keys()].filter(
    (name) =>
      roleOfTarget(name) === 'suite' &&
      !/watch|debug|update|dev|ui$/.test(name) &&
      KNOWN_RUNNER.test(spelledOut(name, scripts)),
  );
  const hasTest = /\w/.test(scripts.get('test') ?? '') && !scripts.get('test')?.includes('no test specified');
  const names = new Set([...(hasTest ? ['test'] : []), ...others]);
  const lockfiles: string[] = [];
  for (const name of names.size > 0 ? Object.keys(LOCKFILES) : [])
    if ((await read(name)) !== undefined) lockfiles.push(name);
  const manager = managerAt((name) => lockfiles.includes(name));

  return [...names].map((name) => {
    const whole = `export PATH="$PWD/node_modules/.bin:$PATH" && ${spelledOut(name, scripts)}`;
    const lacksManager = [...(scripts.get(name) ?? '').matchAll(SCRIPT_CALL)].some(
      ([, called = '']) => !findProgram(called, process.env),
    );
    const call = `${manager} ${name === 'test' && manager !== 'bun' ? name : `run ${quote(name)}`}`;
    const source = `the "${name}" script of package.json`;
    return { line: lacksManager ? whole : call, source, isWhole: true, spelledOut: whole };
  });
}

export const commands: TestCommandRules = {
  declared,
  // A file that is added to the runner's own arguments can only leave others out.
  narrow(line, runner, files) {
    const separator = line.startsWith('npm ') && !line.includes(' -- ') ? ['--'] : [];
    const flags = runner === 'Jest' ? ['--runTestsByPath', '--coverage=false'] : [];
    return [line, ...separator, ...flags, ...files.map(quote)].join(' ');
  },
};
