import { homedir } from 'node:os';
import path from 'node:path';
import { systemPath } from '../platform/paths';
import { withOutsidePathsResolved } from './outside-paths';
import { parseShell, type SimpleCommand, type Operator, type ShellStatement } from './parse';
import { followProjectFlags } from './project-flags';
import type { Word } from './words';
import { programIndex, programName } from './wrappers';

/** One simple command of a line, with the folder it runs in. */
export interface ShellStep {
  command: SimpleCommand;
  /** The values of its words from the program that does the work, past wrappers such as `npx`. */
  argv: string[];
  /** Absolute. Absent after a `cd` whose target can't be worked out. */
  directory?: string;
  /** Absolute. The folder that a flag such as `make -C` sends its program to. */
  projectFolder?: string;
  /** The operator after it, or after the group that it ends. */
  next: Operator;
  /** Inside a loop, a conditional or a negation, where its exit status is not the line's. */
  nested: boolean;
  /** What to add to a word's `start` for its place in the line; not 0 inside `bash -c`. */
  offset: number;
  /** The outermost loop or conditional that holds it. Its steps share this object. */
  block?: { text: string };
  /** The outermost subshell that holds it, where its variables end. Its steps share this object. */
  subshell?: object;
  /** What gives variables to the `bash -c` that holds it, as `dotenv` does. It is no step of its own. */
  outerWrapper?: string;
}

export interface LineContext {
  cwd: string;
  /** The repository's root. */
  root: string;
  env: NodeJS.ProcessEnv;
  /** Treat `sudo` as a wrapper. For reading a line only: a replay never repeats such a step. */
  throughSudo?: boolean;
}

export function isDirectoryChange(step: ShellStep): boolean {
  return /^(cd|pushd|popd)$/.test(step.argv[0] ?? '');
}

export function textOf({ assignments, words, redirects }: SimpleCommand): string {
  return [...assignments, ...words, ...redirects].map((part) => part.text).join(' ');
}

/** Follows `cd` and variables through a line without running it. */
class Walker {
  readonly steps: ShellStep[] = [];
  complete = true;
  private directory: string | undefined;
  private readonly earlier: (string | undefined)[] = [];
  private readonly variables: NodeJS.ProcessEnv;

  constructor(private readonly context: LineContext) {
    this.directory = context.cwd;
    this.variables = { HOME: homedir(), ...context.env };
  }

  async walkText(text: string, nested: boolean, offset = 0): Promise<void> {
    if (text === '') return;
    const script = await parseShell(text);
    this.complete &&= script.complete;
    await this.walk(script.statements, nested, offset);
  }

  private async walk(statements: ShellStatement[], outerNested: boolean, offset: number): Promise<void> {
    for (const statement of statements) {
      const nested = outerNested || statement.negated || statement.type === 'control';
      const before = this.directory;
      const first = this.steps.length;
      const inline = statement.type === 'command' ? inlineScript(statement, this.context) : undefined;
      if (inline) {
        await this.walkText(inline.exports, nested);
        await this.walkText(inline.script.value, nested, offset + inline.script.start + 1);
      } else if (statement.type === 'command') this.add(statement, nested, offset);
      else await this.walk(statement.body, nested, offset);
      const isSubshell = inline !== undefined || statement.type === 'subshell';
      if (isSubshell) this.directory = before;
      const block = statement.type === 'control' && {
        text: [statement, ...statement.redirects].map(({ text }) => text).join(' '),
      };
      for (const step of this.steps.slice(first)) {
        if (block) step.block = block;
        if (isSubshell || statement.next === '|' || statement.next === '&') step.subshell = statement;
        if (inline?.wrapper) step.outerWrapper = inline.wrapper;
      }
      const last = this.steps.at(-1);
      if (last) last.next = statement.next;
    }
  }

  private add(typed: SimpleCommand, nested: boolean, offset: number): void {
    const { directory } = this;
    const { root } = this.context;
    const { command, projectFolder } =
      directory === undefined
        ? { command: typed }
        : followProjectFlags(withOutsidePathsResolved(typed, directory, root), { directory, root }, (word) =>
            this.expand(word),
          );
    const values = command.words.map((word) => word.value);
    const step = {
      command,
      argv: values.slice(programIndex(values, this.context.throughSudo)),
      directory,
      projectFolder,
      next: command.next,
      nested,
      offset,
    };
    this.steps.push(step);
    if (isDirectoryChange(step)) this.changeDirectory(command.words);
    const settings =
      values.length === 0 ? command.assignments : values[0] === 'export' ? command.words.slice(1) : [];
    for (const setting of settings) {
      const [name = '', ...value] = (this.expand(setting) ?? setting.value.replace(/=.*/s, '')).split('=');
      this.variables[name] = value.length > 0 ? value.join('=') : undefined;
    }
  }

  private changeDirectory([program, ...args]: Word[]): void {
    const word = args.find((arg) => !/^-(-|[LP])$/.test(arg.value));
    if (program?.value === 'popd' || word?.value === '-') return void (this.directory = this.earlier.pop());
    const target = word ? this.expand(word) : this.variables.HOME;
    this.earlier.push(this.directory);
    const isKnown = target !== undefined && (this.directory !== undefined || path.isAbsolute(target));
    this.directory = isKnown ? path.resolve(this.directory ?? '', systemPath(target)) : undefined;
  }

  expand(word: Word): string | undefined {
    const value = word.text.startsWith('~')
      ? word.value.replace(/^~(?=\/|$)/, () => this.variables.HOME ?? '~')
      : word.value;
    if (word.literal) return value;
    const expanded = value
      .replace(/\$\(git rev-parse --show-toplevel\)/g, () => this.context.root)
      .replace(/\$\(pwd\)|\$PWD\b|\$\{PWD\}/g, (whole) => this.directory ?? whole)
      .replace(
        /\$(\w+)|\$\{(\w+)\}/g,
        (whole, bare?: string, braced?: string) => this.variables[bare ?? braced ?? ''] ?? whole,
      );
    return /[$`]/.test(expanded) ? undefined : expanded;
  }
}

const SETS_NO_VARIABLES =
  /^((\S*\/)?(env|cross-env|npx|time|command|exec|nohup|nice|sudo|g?timeout \S+)( |$))*$/;

/** The script of `bash -c SCRIPT`, which is a line of its own, and the variables that are set for it. */
function inlineScript(
  { assignments, words }: SimpleCommand,
  { throughSudo }: LineContext,
): { exports: string; script: Word; wrapper?: string } | undefined {
  const values = words.map((word) => word.value);
  const start = programIndex(values, throughSudo);
  // VS Code can wrap its agent's line in a sandbox. The variables before that are the sandbox's, and not the line's.
  const sandboxed =
    /sandbox-runtime[/\\].*cli\.js$/.test(values[1] ?? '') && values.at(-2) === '-c' && words.at(-1);
  if (sandboxed) return { exports: '', script: sandboxed };
  const [shell, flags, text, ...more] = words.slice(start);
  const isShell = /^(ba|z|da)?sh$/.test(programName(shell?.value)) && /^-[a-z]*c$/.test(flags?.value ?? '');
  if (!isShell || !text || more.length > 0) return undefined;
  const isSetting = ({ value }: Word): boolean => /^\w+=/.test(value);
  const wrappers = words.slice(0, start);
  const settings = [...assignments, ...wrappers.filter(isSetting)];
  const others = wrappers.filter((word) => !isSetting(word)).map((word) => word.text);
  return {
    exports: settings.map((word) => `export ${word.text}`).join('\n'),
    script: text,
    wrapper: SETS_NO_VARIABLES.test(others.join(' ')) ? undefined : others.join(' '),
  };
}

/** The simple commands of a line in order. `complete` is false when it is not valid shell. */
export async function stepsOf(
  line: string,
  context: LineContext,
): Promise<{ steps: ShellStep[]; complete: boolean; expand: (word: Word) => string | undefined }> {
  const walker = new Walker(context);
  await walker.walkText(line, false);
  return { steps: walker.steps, complete: walker.complete, expand: (word) => walker.expand(word) };
}
