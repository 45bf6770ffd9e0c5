import path from 'node:path';
import { commandsIn, parseShell, type Command } from '../../shell/parse';
import type { Word } from '../../shell/words';
import { splitArguments, type Invocation } from './invocation';

/** Programs that run the rest of their line, each with its options that take a value. */
const WRAPPERS = new Map(
  Object.entries({
    sudo: ['-u', '-g', '--user', '--group'],
    doas: ['-u'],
    env: ['-u', '-C'],
    nice: ['-n'],
    timeout: ['-s', '-k'],
    time: [],
    exec: [],
    nohup: [],
    command: [],
    corepack: [],
    'cross-env': [],
  }).map(([name, valued]) => [name, new Set<string>(valued)]),
);
/** Keeps a generated script of many thousand commands from costing their square. */
const REMEMBERED = 300;
const ASSIGNMENT = /^([A-Za-z_]\w*)=(.*)$/s;

/** A variable is taken for the program that it is named after, as in `$(PYTHON) -m pip`. */
function programOf(word: Word | undefined): string {
  const variable = /^"?\$[({]?([A-Z\d]+)[)}]?"?$/.exec(word?.text ?? '')?.[1];
  return (variable ?? word?.value.split(/[\\/]/).at(-1) ?? '').toLowerCase().replace(/\.(exe|cmd|bat)$/, '');
}

function variablesIn(words: Word[]): Record<string, string> {
  const pairs = words.map((word) => ASSIGNMENT.exec(word.value)).filter((match) => match !== null);
  return Object.fromEntries(pairs.map(([, name = '', value = '']) => [name, value]));
}

function unwrap({ assignments, words }: Command): { settings: Word[]; words: Word[] } {
  const settings = [...assignments];
  for (let valued; (valued = WRAPPERS.get(programOf(words[0])));) {
    const isTimeout = programOf(words[0]) === 'timeout';
    words = splitArguments(words.slice(1), valued, true).operands.slice(isTimeout ? 1 : 0);
    while (words[0] && ASSIGNMENT.test(words[0].value)) settings.push(...words.splice(0, 1));
  }
  return { settings, words };
}

async function commandsOf(text: string): Promise<Command[]> {
  try {
    return commandsIn((await parseShell(text)).statements);
  } catch (error) {
    // Nesting deeper than the stack is no script that anybody runs.
    if (error instanceof RangeError) return [];
    throw error;
  }
}

/** Follows the scripts of one file in order, since what one sets up holds for the next. */
export class ScriptReader {
  private readonly earlier: Invocation[] = [];
  private readonly exported: Record<string, string> = {};

  constructor(private readonly folder: string) {}

  async read(text: string, shift = 0, folder = this.folder): Promise<Invocation[]> {
    const invocations: Invocation[] = [];
    // A carriage return would end a continued line; swapping keeps every offset.
    for (const command of await commandsOf(text.replaceAll('\\\r\n', ' \\\n').replaceAll('\r', ' '))) {
      const { settings, words } = unwrap(command);
      const program = programOf(words[0]);
      const args = words.slice(1).map((word) => ({ ...word, start: word.start + shift }));
      const inner = /^(ba|z|da)?sh$/.test(program) && /^-\w*c$/.test(args[0]?.value ?? '') && args[1];
      if (program === '' || program === 'export')
        Object.assign(this.exported, variablesIn([...settings, ...args]));
      else if (program === 'cd' || program === 'pushd') folder = folderAfter(folder, args[0]);
      else if (inner) invocations.push(...(await this.read(inner.value, inner.start + 1, folder)));
      else {
        const variables = { ...this.exported, ...variablesIn(settings) };
        const invocation = { program, args, variables, folder, earlier: this.earlier.slice(-REMEMBERED) };
        invocations.push(invocation);
        this.earlier.push(invocation);
      }
    }
    return invocations;
  }
}

/** A folder that can't be known, or lies outside the project, leaves us where we were. */
function folderAfter(folder: string, target: Word | undefined): string {
  if (!target?.literal || /^[/~-]/.test(target.value)) return folder;
  const next = path.posix.join(folder, target.value).replace(/\/$/, '');
  return next.startsWith('..') ? folder : next.replace(/^\.$/, '');
}
