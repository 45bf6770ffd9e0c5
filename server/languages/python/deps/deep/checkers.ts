// Adds the findings of the type checker that the project has installed. They are warnings, since Python can add names at run time.
import type { DeepSource } from '../../../../deps/ecosystem';
import { folderOf, type Project } from '../../../../deps/project/project';
import type { ToolRun } from '../../../../deps/tools/run';
import { askChecker, seenFrom } from '../../../../deps/tools/checker';
import { environmentOf, programIn } from '../installed/environment';

const pyright = (python: string): string[] => ['--pythonpath', python];
/** Each checker's arguments, the quickest checker first. */
const CHECKERS: Record<string, (python: string) => string[]> = {
  ty: (python) => ['check', '--output-format=concise', '--python', python],
  basedpyright: pyright,
  pyright,
  mypy: () => ['--show-column-numbers', '--no-pretty', '--check-untyped-defs', '--follow-imports=silent'],
};
const ERROR = /^ *(.+?\.pyw?):(\d+):(\d+)(?::\d+:\d+)?(?::| -) (?:error|warning)(?:\[[\w-]+\]|:) (.*)/gm;
/** A name that only one side of a union lacks is real, and is left out. So is an attribute that the code sets. */
const MISSING_NAME = [
  /^(?!Item ).*has no (?:attribute|member) [`"](\w+)/,
  /^(?:Argument `|No parameter named "|Unexpected keyword argument ")(\w+)(?:` does not match any known|"(?! of type))/,
  /^Cannot access attribute "(\w+)/,
  /^"(\w+)" is (?:not a known attribute of module|unknown import symbol)/,
];
/** The checker has lost track of what a value is when it takes it for `object` or `None`. */
const UNKNOWN_VALUE = /[`"](?:object|None)[`"]/;

const prepare: ToolRun['prepare'] = ({ env, cache }) => {
  Object.assign(env, { MYPY_CACHE_DIR: cache, PYRIGHT_PYTHON_IGNORE_WARNINGS: '1' });
};

function runFor(project: Project, sources: DeepSource[], folder: string): ToolRun | undefined {
  const environment = environmentOf(project, folderOf(sources[0]?.file ?? ''));
  const find = (name: string): string | undefined => programIn(project, environment, name);
  const [name = '', argumentsFor] = Object.entries(CHECKERS).find(([one]) => find(one)) ?? [];
  const [program, python] = [find(name), find('python')];
  if (!argumentsFor || !program || !python) return undefined;
  const argv = [program, ...argumentsFor(python), ...sources.map(({ file }) => seenFrom(folder, file))];
  // mypy runs the plug-ins that the project's settings name.
  return { name, argv, folder, onlyReads: name !== 'mypy', prepare };
}

export const lookDeep = askChecker({
  homeOf: (project, file) =>
    folderOf(project.above(file, 'pyproject.toml', 'setup.cfg', 'mypy.ini')[0] ?? ''),
  runFor,
  errorsIn: (output) => Array.from(output.matchAll(ERROR), (match) => ({ file: match[1] ?? '', match })),
  namesIn(_, { text }, { match: [, , line, column, summary = ''] }, tool) {
    const name = MISSING_NAME.map((pattern) => pattern.exec(summary)?.[1]).find(Boolean);
    if (!name || UNKNOWN_VALUE.test(summary)) return [];
    if (new RegExp(`\\.${name} *=[^=]|attr\\(.*["']${name}["']`).test(text)) return [];
    // A checker's own suggestion may be a name that means something else.
    const message = `${tool} says: ${summary.replace(/(; (maybe|did you mean) | +\[[\w-]+\]$| \(report).*/, '')}.`;
    return [{ line: Number(line), column: Number(column), name, message, severity: 'warning' }];
  },
});
