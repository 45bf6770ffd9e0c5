import manifest from '../../package.json';
import { messageOf, UserError } from '../platform/errors';
import { logTo } from '../platform/log';
import { plainText } from '../platform/text';
import { EXIT, printJson, type Command } from './command';

/** Each is a module of that name in commands/, loaded on demand so that none pays for another's libraries. */
const COMMANDS: Record<string, string> = {
  replay: 'Run tests on the code from before the change, and show which fail there',
  deps: "Find packages, modules, APIs and flags that don't exist",
  check: 'Gate a change: is it backed by a test that failed before it?',
  status: 'List the recorded checks, and say what the present change rests on',
  access: 'Let replays use a service, such as a database, or list what they may use',
  claim: "Confirm or refute an agent's claim about its tests",
  init: 'Connect a coding agent through its hooks',
  hook: "Answer one of an agent's hook calls",
  doctor: 'Check git, the test runner, isolation, the registries and the hooks',
  mcp: 'Serve the tools for agents over standard input and output',
  lsp: 'Run the language server over standard input and output',
  study: 'Measure a history, an agent or a model',
};

function overview(): string {
  const lines = Object.entries(COMMANDS).map(([name, summary]) => `  ${name.padEnd(8)}${summary}`);
  return [
    'Usage: probative COMMAND [OPTIONS]',
    '',
    ...lines,
    '',
    'Run "probative COMMAND --help" for its options. With --verbose, any command logs its decisions.',
  ].join('\n');
}

async function dispatch(name: string | undefined, args: string[], flags: string[]): Promise<number> {
  if (name === undefined) throw new UserError(`Name a command.\n\n${overview()}`);
  if (name === '--version' || name === '-v') return print(manifest.version);
  if (['--help', '-h', 'help'].includes(name)) return print(overview());
  if (!Object.hasOwn(COMMANDS, name)) throw new UserError(`There is no command "${name}".\n\n${overview()}`);
  const command = (await import(`./commands/${name}.ts`)) as Command;
  return flags.includes('--help') || flags.includes('-h') ? print(command.help) : command.run(args);
}

function print(text: string): number {
  process.stdout.write(`${text}\n`);
  return EXIT.ok;
}

/** The system's and git's own errors say what is wrong, and a stack trace would only bury that. */
const isOurFault = (error: unknown): error is Error =>
  error instanceof Error && !('syscall' in error) && error.name !== 'GitFailure';

function startLog(): void {
  logTo((line) => process.stderr.write(`${(performance.now() / 1000).toFixed(2)} ${line}\n`));
}

export async function main(words: string[]): Promise<void> {
  const end = words.includes('--') ? words.indexOf('--') : words.length;
  const [name, ...args] = words.filter((word, at) => word !== '--verbose' || at > end);
  if (words.slice(0, end).includes('--verbose')) startLog();
  const flags = args.includes('--') ? args.slice(0, args.indexOf('--')) : args;
  // A reader that stops early, such as `head`, is no fault.
  process.stdout.on('error', () => undefined);
  try {
    process.exitCode = await dispatch(name, args, flags);
  } catch (error) {
    const isUsage = error instanceof UserError;
    const isInterrupt = error instanceof Error && error.name === 'AbortError';
    const message = isInterrupt ? 'Interrupted.' : plainText(messageOf(error));
    process.stderr.write(
      `probative: ${isUsage || isInterrupt || !isOurFault(error) ? message : plainText(error.stack ?? message)}\n`,
    );
    if (flags.includes('--json')) printJson({ error: message });
    process.exitCode = isUsage ? EXIT.usage : EXIT.undecided;
  }
}
