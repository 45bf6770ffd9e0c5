import { readToml } from '../../../formats/toml';
import { itemsAt, nodeAt, stringAt, type DataNode } from '../../../formats/tree';
import type { DeclaredLine, TestCommandRules } from '../../../questions/commands/rules';
import { quote } from '../../../shell/words';
import { readIni } from '../../../formats/ini';
import { interpreterFor } from '../replay/commands';
import { pythonProgram } from '../replay/invocation';

const NOX_RUN = /\bsession\.run\(\s*((?:(?:"[^"\\]*"|'[^'\\]*')\s*,?\s*)+)/g;
const VALUED_COVERAGE_FLAG = /^--cov(-report|-config|-fail-under|-context)?$/;

/** An argument that names one of tox's own folders means nothing outside it. */
function withoutPlaceholders(line: string): string {
  return line
    .replace(/\{posargs(?::([^{}]*))?\}|\[\]/g, '$1')
    .replace(/\{env_?python\}/g, 'python')
    .replace(/\{(toxinidir|tox_root)\}/g, '.')
    .replace(/\{env_?bin_?dir\}\//g, '')
    .replace(/(--[\w-]+ +(?!-))?\S*\{[^{}]*\}\S*/g, '');
}

function toxIniScript(text = ''): string {
  const linesAt = (key: string): string[] =>
    readIni(text)
      .filter((entry) => entry.section === 'testenv' && entry.key === key)
      .flatMap(({ lines }) => lines.map((line) => line.text.trim()));
  const settings = linesAt('setenv')
    .concat(linesAt('set-env'))
    .flatMap((line) => {
      const [, name, value = ''] = /^(\w+) *= *([^{}]*)$/.exec(line.replace(/\{toxinidir\}/g, '.')) ?? [];
      return name && !name.startsWith('COVERAGE') ? `export ${name}=${quote(value)}` : [];
    });
  const folders = [...linesAt('changedir'), ...linesAt('change-dir')].map((folder) => `cd ${folder}`);
  const script = linesAt('commands').join('\n').replace(/\\\n/g, ' ');
  return script && [...settings, withoutPlaceholders([...folders, script].join('\n'))].join('\n');
}

function toxTomlScript(settings: DataNode | undefined): string {
  const wordsOf = (word: DataNode): string[] =>
    [word, ...itemsAt(word, 'default')]
      .map((each) => withoutPlaceholders(stringAt(each) ?? ''))
      .filter(Boolean);
  return itemsAt(settings, 'env_run_base', 'commands')
    .map((command) => itemsAt(command).flatMap(wordsOf).map(quote).join(' '))
    .join('\n');
}

async function declared(read: (name: string) => Promise<string | undefined>): Promise<DeclaredLine[]> {
  const toml = async (name: string): Promise<DataNode | undefined> => readToml((await read(name)) ?? '').root;
  const sessions = [...((await read('noxfile.py')) ?? '').matchAll(NOX_RUN)].map(([, words = '']) =>
    [...words.matchAll(/"([^"]*)"|'([^']*)'/g)].map((word) => quote(word[1] ?? word[2] ?? '')).join(' '),
  );
  return [
    { source: 'tox.ini', line: toxIniScript(await read('tox.ini')) },
    { source: 'setup.cfg', line: toxIniScript(await read('setup.cfg')) },
    { source: 'tox.toml', line: toxTomlScript(await toml('tox.toml')) },
    { source: 'pyproject.toml', line: toxTomlScript(nodeAt(await toml('pyproject.toml'), 'tool', 'tox')) },
    ...sessions.map((line) => ({ source: 'noxfile.py', line })),
  ].filter(({ line }) => line !== '');
}

export const commands: TestCommandRules = {
  declared,
  // Python has one place for a tracer, and the examination needs it.
  adopt({ argv, command, directory }, root) {
    const [program = '', ...args] = pythonProgram(argv);
    const kept = args.filter(
      (arg, at) =>
        !arg.startsWith('--cov') && (arg.startsWith('-') || !VALUED_COVERAGE_FLAG.test(args[at - 1] ?? '')),
    );
    const start = program.endsWith('.py')
      ? [argv.find((arg) => arg.endsWith(program)) ?? program]
      : ['-m', program.replace(/^py\.test.*/, 'pytest')];
    const settings = command.assignments.map(({ text }) => text);
    return [...settings, interpreterFor(directory ?? root, root), ...[...start, ...kept].map(quote)].join(
      ' ',
    );
  },
  narrow(line, runner, files) {
    const holdsOne = (word: string): boolean =>
      files.some((file) => file.startsWith(word.replace(/\/?$/, '/')));
    const words = line
      .split(' ')
      .filter((word, at, all) => !holdsOne(word) || /^--(cov|rootdir)/.test(all[at - 1] ?? ''));
    return runner === 'pytest' ? [...words, ...files.map(quote)].join(' ') : undefined;
  },
};
