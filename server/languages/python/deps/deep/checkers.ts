// Adds the findings of the type checker that the project has installed. They are warnings, since Python can add names at run time.
import path from 'node:path';
import type { DeepSource } from '../../../../deps/ecosystem';
import { folderOf, type Project } from '../../../../deps/project/project';
import type { Problem } from '../../../../deps/reference';
import { byFolder, findingAt } from '../../../../deps/tools/errors';
import { runTool, type ToolRun } from '../../../../deps/tools/run';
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

const prepare: ToolRun['prepare'] = ({ env, cache }) => {
  Object.assign(env, { MYPY_CACHE_DIR: cache, PYRIGHT_PYTHON_IGNORE_WARNINGS: '1' });
};

export async function* lookDeep(
  all: DeepSource[],
  project: Project,
  signal?: AbortSignal,
): AsyncIterable<[DeepSource, Problem]> {
  const homeOf = (file: string): string =>
    folderOf(project.above(file, 'pyproject.toml', 'setup.cfg', 'mypy.ini')[0] ?? '');
  for (const [folder, sources] of byFolder(all, homeOf)) {
    const environment = project.memo(environmentOf, folderOf(sources[0]?.file ?? ''));
    const find = (name: string): string | undefined => programIn(project, environment, name);
    const [name = '', argumentsFor] = Object.entries(CHECKERS).find(([one]) => find(one)) ?? [];
    const [program, python] = [find(name), find('python')];
    if (!argumentsFor || !program || !python) continue;

    const files = sources.map(({ file }) => `./${path.posix.relative(`/${folder}`, `/${file}`)}`);
    const argv = [program, ...argumentsFor(python), ...files];
    // mypy runs the plug-ins that the project's settings name.
    const tool = { name, argv, folder, sources, onlyReads: name !== 'mypy', prepare };
    const { text, sourceAt } = await runTool(project, tool, signal);
    for (const [, file = '', line, column, words = ''] of text.matchAll(ERROR)) {
      const source = sourceAt(file);
      const missing = MISSING_NAME.map((pattern) => pattern.exec(words)?.[1]).find(Boolean);
      if (
        !source ||
        !missing ||
        new RegExp(`\\.${missing} *=[^=]|attr\\(.*["']${missing}["']`).test(source.text)
      )
        continue;
      // A checker's own suggestion may be a name that means something else.
      const message = `${name} says: ${words.replace(/(; (maybe|did you mean) | +\[[\w-]+\]$| \(report).*/, '')}.`;
      yield* findingAt(source, {
        name: missing,
        line: Number(line),
        column: Number(column),
        message,
        severity: 'warning',
      });
    }
  }
}
