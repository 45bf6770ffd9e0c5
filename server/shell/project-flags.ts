// Flags such as `npm --prefix` and `make -C`, which send a tool to a project other than the one that it starts in.
import path from 'node:path';
import { relativeInside, toPosix, systemPath } from '../platform/paths';
import type { SimpleCommand } from './parse';
import { quote, type Word } from './words';
import { programName, programStarts } from './wrappers';

/** Each program, and its flags whose value is a project's folder or the file that defines the project. */
const PROJECT_FLAGS: [program: RegExp, flags: RegExp][] = [
  [/^(npm|pnpm|yarn|bun|deno)$/, /^(-C|--prefix|--dir|--cwd)$/],
  [/^(g?make|ninja|meson|go|env|poetry|uv|conda)$/, /^(-C|--directory|--chdir|--cwd)$/],
  [/^(just|task)$/, /^(-d|-f|--dir|--working-directory|--justfile)$/],
  [/^(jest|vitest|turbo)$/, /^(--root|--rootDir|--cwd)$/],
  [/^cargo$/, /^(-C|--manifest-path)$/],
  [/^mvnw?$/, /^(-f|--file)$/],
  [/^gradlew?$/, /^(-p|--project-dir)$/],
  [/^tox$/, /^(-c|--conf|--root)$/],
  [/^ctest$/, /^--test-dir$/],
];
const PROJECT_FILE = /\.(toml|xml|ini|cfg)$|justfile$/i;
/** Splits `--flag=value` and `-Cvalue`. */
const ATTACHED_VALUE = /^(--?[\w-]+=|-C(?=.))(.*)$/s;

/** A word that holds a flag's value, after `prefix`. */
interface FlagValue {
  word: Word;
  prefix: string;
}

function projectFlagValues(words: Word[]): FlagValue[] {
  const starts = programStarts(words.map(({ value }) => value));
  return starts.flatMap((start, index) => {
    const flags = PROJECT_FLAGS.find(([program]) => program.test(programName(words[start]?.value)))?.[1];
    const args = words.slice(start + 1, starts[index + 1]);
    const end = args.findIndex(({ value }) => value === '--');
    return args.slice(0, end < 0 ? undefined : end).flatMap((word, at): FlagValue[] => {
      const prefix = ATTACHED_VALUE.exec(word.value)?.[1] ?? '';
      const holder = prefix ? word : words[start + at + 2];
      return holder && flags?.test(prefix.replace('=', '') || word.value) ? [{ word: holder, prefix }] : [];
    });
  });
}

/**
 * Finds the folder that a command's flags send it to, if they do. When the command starts outside the repository and
 * is sent into it, the path is made absolute, because a replay moves only absolute paths into its sandbox.
 */
export function followProjectFlags(
  command: SimpleCommand,
  { directory, root }: { directory: string; root: string },
  expand: (word: Word) => string | undefined,
): { command: SimpleCommand; projectFolder?: string } {
  let { words } = command;
  let projectFolder: string | undefined;
  for (const { word, prefix } of projectFlagValues(words)) {
    const value = expand(word)?.slice(prefix.length);
    if (value === undefined) return { command };
    const from = projectFolder ?? directory;
    const target = path.resolve(from, systemPath(value));
    projectFolder = PROJECT_FILE.test(value) ? path.dirname(target) : target;
    if (relativeInside(root, from) !== undefined || relativeInside(root, target) === undefined) continue;
    const absolute = toPosix(target);
    const spelled = { ...word, text: prefix + quote(absolute), value: prefix + absolute, literal: true };
    words = words.map((each) => (each === word ? spelled : each));
  }
  return { command: { ...command, words }, projectFolder };
}
