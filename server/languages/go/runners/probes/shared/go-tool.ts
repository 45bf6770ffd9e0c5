import { parseJson } from '../../../../../platform/files';
import { escapeRegExp } from '../../../../../platform/text';
import {
  LONGEST_SELECTION,
  splitAt,
  withOutputsInside,
  type OutputFollower,
  type RelayedTool,
} from '../../../../../lab/runners/probes/shared/relayed-tool';
import { flagValue, withoutFlags } from '../../../../../shell/flags';

/** A line of `go test -json`. */
export interface GoEvent {
  Action: string;
  Package?: string;
  Test?: string;
  Output?: string;
  ImportPath?: string;
  FailedBuild?: string;
}

const REWRITES_GOLDEN_FILES = /^--?(test\.)?(update|regenerate|regen|rewrite)([\w-]*)$/;
const OUTPUT_FLAG = /^--?(test\.)?(o|(cover|cpu|mem|block|mutex)profile|trace|outputdir)$/;
const GOTESTSUM = /(^|\/)gotestsum(@\S+)?$/;

export function goEvent(line: string): GoEvent | undefined {
  return line.startsWith('{"') ? (parseJson(line) as GoEvent | undefined) : undefined;
}

const subcommandIndex = (args: string[]): number =>
  args[0] === '-C' ? 2 : Number(/^-C=/.test(args[0] ?? ''));

/** The arguments of the `go test` that gotestsum would run with these. */
export function gotestsumAsGo(args: string[]): string[] {
  const [own, forGo] = splitAt(args, /^--$/);
  if (own.includes('--raw-command')) return forGo.slice(1);
  const packages = flagValue(own, /^--packages$/)?.split(' ') ?? (forGo.length > 0 ? [] : ['./...']);
  const [flags, forBinary] = splitAt(forGo, /^--?args$/);
  return ['test', ...flags, ...packages, ...(forBinary.length > 0 ? ['-args', ...forBinary] : [])];
}

/** The `go test` that these arguments of `go` come to, less what must not be repeated. Nothing if they run no tests. */
export function goTestArguments(args: string[]): string[] | undefined {
  const at = subcommandIndex(args);
  if (/^(run|tool)$/.test(args[at] ?? '') && GOTESTSUM.test(args[at + 1] ?? ''))
    return goTestArguments([...args.slice(0, at), ...gotestsumAsGo(args.slice(at + 2))]);
  const [flags] = splitAt(args, /^--?args$/);
  if (args[at] !== 'test' || flags.some((arg) => /^--?(c|n|h|help|list(=.*)?)$/.test(arg))) return undefined;
  const fuzzesForEver = flagValue(args, /^--?fuzztime$/) === undefined;
  return withoutFlags(args, REWRITES_GOLDEN_FILES, fuzzesForEver ? /^--?fuzz$/ : undefined);
}

/** A `-run` pattern. A test brings all its subtests with it. */
function patternFor(names: string[]): string {
  const exactly = (chosen: string[]): string =>
    [...new Set(chosen)]
      .map((name) =>
        name
          .split('/')
          .map((part) => `^${escapeRegExp(part)}$`)
          .join('/'),
      )
      .join('|');
  const topOf = (name: string): string => name.replace(/\/.*/s, '');
  const all = new Set(names);
  const exact = exactly(names.map((name) => (all.has(topOf(name)) ? topOf(name) : name)));
  return [exact, exactly(names.map(topOf))].find(({ length }) => length < LONGEST_SELECTION) ?? '.';
}

function follow(wantsJson: boolean): OutputFollower {
  const running = new Set<string>();
  return {
    show(line) {
      const event = goEvent(line);
      if (event?.Package !== undefined) {
        const isOver = event.Test === undefined && /^(pass|fail|skip)$/.test(event.Action);
        running[isOver ? 'delete' : 'add'](event.Package);
      }
      return event && !wantsJson ? (event.Output ?? '') : `${line}\n`;
    },
    isCompiling: () => running.size === 0,
  };
}

export const goTool: RelayedTool = (given, context) => {
  const args = goTestArguments(given);
  if (!args) {
    const line = given.slice(subcommandIndex(given)).join(' ');
    return /^(install|get|mod (download|tidy|vendor)|env -[wu]|clean .*-(mod|test|fuzz)?cache)\b/.test(line)
      ? { kind: 'skip' }
      : { kind: /^(vet|fmt)\b/.test(line) ? 'lint' : 'plain', args: given };
  }
  const at = subcommandIndex(args) + 1;
  const [flags, forBinary] = splitAt(withOutputsInside(args.slice(at), OUTPUT_FLAG, context), /^--?args$/);
  // Vet stops a package from running at all. A rerun asks what its tests would say.
  const selection = context.only && ['-vet=off', `-run=${patternFor(context.only.map(({ id }) => id))}`];
  return {
    kind: 'tests',
    args: [
      ...args.slice(0, at),
      // With -e the compiler names every error, not the first ten.
      ...['-json', '-count=1', '-gcflags=-e', ...(selection ?? [])],
      ...withoutFlags(flags, /^--?(json|failfast)$/, selection && /^--?(test\.)?(run|vet|bench)$/),
      ...(forBinary.length > 0 ? ['-args', ...forBinary] : []),
    ],
    follower: follow(flags.some((flag) => /^--?json$/.test(flag))),
  };
};
