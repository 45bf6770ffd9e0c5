// A script in the temporary folder may be rewritten or gone by the time of its replay, so the replay gets a copy.
import { tmpdir } from 'node:os';
import path from 'node:path';
import { namesIn, readText, remove, statsOf, writeAtomically } from '../platform/files';
import { cacheDirectory, relativeInside, toPosix, systemPath } from '../platform/paths';
import { shortHash } from '../platform/text';
import { scriptFile } from '../shell/roles';
import { stepsOf, type LineContext, type ShellStep } from '../shell/steps';
import { quote, type Word } from '../shell/words';

const KEPT_FOR = 7 * 24 * 3600_000;
const LARGEST = 2 ** 20;
/** With a delimiter in quotes, or with nothing in it to expand. */
const PLAIN_DOCUMENT = /^<<\s*(?:(['"])(\w+)\1[^\n]*\n([^]*\n)\2|(\w+)[^\n]*\n([^$`\\]*\n)\4)\s*$/;

/** What `cat > FILE <<'EOF'` wrote. */
function documentOf({ argv, command }: ShellStep, isTarget: (word: Word) => boolean): string | undefined {
  const { redirects } = command;
  if (
    argv.join() !== 'cat' ||
    !redirects.some(({ operator, target }) => operator === '>' && target && isTarget(target))
  )
    return undefined;
  const match = PLAIN_DOCUMENT.exec(redirects.find(({ operator }) => operator === '<<')?.text ?? '');
  return match?.[3] ?? match?.[5];
}

/** The copy is named after its text, so that two versions of a script are two checks. */
function keptCopy(name: string, text: string, env: NodeJS.ProcessEnv): string {
  const folder = path.join(cacheDirectory(env), 'scripts');
  for (const old of namesIn(folder).map((each) => path.join(folder, each)))
    if (Date.now() - (statsOf(old)?.mtimeMs ?? 0) > KEPT_FOR) remove(old);
  const copy = path.join(folder, shortHash(text), name);
  writeAtomically(copy, text, 0o700);
  return copy;
}

/** The line with each such script replaced by its copy. */
export async function withScriptsKept(line: string, context: LineContext): Promise<string> {
  const { root, env } = context;
  const { steps, expand } = await stepsOf(line, context);
  const isTemporary = (file: string): boolean =>
    relativeInside(root, file) === undefined &&
    [env.TMPDIR, tmpdir(), '/tmp'].some((folder) => folder && relativeInside(folder, file)) &&
    relativeInside(cacheDirectory(env), file) === undefined;
  let kept = line;
  for (const [at, { argv, command, directory = root, offset }] of [...steps.entries()].reverse()) {
    const fileOf = (word: Word): string => path.resolve(directory, systemPath(expand(word) ?? ''));
    const word = command.words.find(({ value }) => value === scriptFile(argv) && /\.\w+$/.test(value));
    if (!word || !isTemporary(fileOf(word)) || !line.startsWith(word.text, offset + word.start)) continue;
    const file = fileOf(word);
    const written = steps.slice(0, at).map((step) => documentOf(step, (target) => fileOf(target) === file));
    const text =
      ((statsOf(file)?.size ?? 0) < LARGEST ? readText(file) : undefined) ?? written.findLast(Boolean);
    if (text === undefined) continue;
    const copy = quote(toPosix(keptCopy(path.basename(file), text, env)));
    kept = kept.slice(0, offset + word.start) + copy + kept.slice(offset + word.start + word.text.length);
  }
  return kept;
}
