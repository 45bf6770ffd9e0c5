// A script may be gone by the time of its replay: it lies in the temporary folder, or its own line deletes it.
import { tmpdir } from 'node:os';
import path from 'node:path';
import { namesIn, readText, remove, statsOf, writeAtomically } from '../platform/files';
import { cacheDirectory, relativeInside, toPosix, systemPath } from '../platform/paths';
import { shortHash } from '../platform/text';
import { replaceSteps } from '../shell/rewrite';
import { scriptFile } from '../shell/roles';
import { stepsOf, type LineContext, type ShellStep } from '../shell/steps';
import { writesProjectFile } from '../shell/tree-changes';
import { quote, type Word } from '../shell/words';

const KEPT_FOR = 7 * 24 * 3600_000;
const LARGEST = 2 ** 20;
/** With a delimiter in quotes, or with nothing in it to expand. */
const PLAIN_DOCUMENT = /^<<\s*(?:(['"])(\w+)\1[^\n]*\n([^]*\n)\2|(\w+)[^\n]*\n([^$`\\]*\n)\4)\s*$/;

/** Returns the path of the copy. Old copies are deleted on the way. */
function keepCopy(copy: string, text: string): string {
  const folder = path.dirname(path.dirname(copy));
  for (const old of namesIn(folder).map((each) => path.join(folder, each)))
    if (Date.now() - (statsOf(old)?.mtimeMs ?? 0) > KEPT_FOR) remove(old);
  writeAtomically(copy, text, 0o700);
  return copy;
}

/** What a step wrote, if it is `cat > FILE <<'EOF'`. */
function documentOf({ argv, command: { redirects } }: ShellStep): string | undefined {
  const match = PLAIN_DOCUMENT.exec(redirects.find(({ operator }) => operator === '<<')?.text ?? '');
  const isWritten = argv.join() === 'cat' && redirects.some(({ operator }) => operator === '>');
  return isWritten ? (match?.[3] ?? match?.[5]) : undefined;
}

/**
 * Returns the line with each temporary script replaced by a copy. For the scripts that it has deleted from the project,
 * it returns their texts, and the line without that step. A call before the line starts saves such a script.
 */
export async function withScriptsKept(
  line: string,
  context: LineContext,
): Promise<{ line: string; deleted: Map<string, string> }> {
  const { root, env } = context;
  const { steps, expand } = await stepsOf(line, context);
  const copyFor = (key: string, file: string): string =>
    path.join(cacheDirectory(env), 'scripts', shortHash(key), path.basename(file));
  const fileOf = ({ directory = root }: ShellStep, word: Word): string =>
    path.resolve(directory, systemPath(expand(word) ?? ''));
  const isTemporary = (file: string): boolean =>
    relativeInside(root, file) === undefined &&
    [env.TMPDIR, tmpdir(), '/tmp'].some((folder) => folder && relativeInside(folder, file)) &&
    relativeInside(cacheDirectory(env), file) === undefined;
  const deletes = (step: ShellStep, file: string): boolean =>
    step.argv[0] === 'rm' && step.command.words.some((word) => fileOf(step, word) === file);

  const deleted = new Map<string, string>();
  let kept = line;
  for (const [at, step] of [...steps.entries()].reverse()) {
    const word = step.command.words.find(
      ({ value }) => value === scriptFile(step.argv) && /\.\w+$/.test(value),
    );
    if (!word) continue;
    const [file, start] = [fileOf(step, word), step.offset + word.start];
    const isDeleted = steps.slice(at).some((later) => deletes(later, file));
    if (!isDeleted && !isTemporary(file)) continue;
    const onDisk = (statsOf(file)?.size ?? 0) < LARGEST ? readText(file) : undefined;
    const saved = copyFor(`${file}\0${line}`, file);
    if (isDeleted && onDisk !== undefined) keepCopy(saved, onDisk);
    const writer = steps
      .slice(0, at)
      .findLast((each) =>
        each.command.redirects.some(({ target }) => target && fileOf(each, target) === file),
      );
    const text = onDisk ?? (writer ? documentOf(writer) : readText(saved));
    const inProject = relativeInside(root, file);
    if (text === undefined) continue;
    if (inProject && onDisk === undefined) deleted.set(inProject, text);
    else if (isTemporary(file) && line.startsWith(word.text, start)) {
      // The copy is named after its text, so that two versions of a script are two checks.
      const copy = quote(toPosix(keepCopy(copyFor(text, file), text)));
      kept = kept.slice(0, start) + copy + kept.slice(start + word.text.length);
    }
  }

  const deletesOnlyThose = (step: ShellStep): boolean => {
    const isOther = (word: Word): boolean => !deleted.has(relativeInside(root, fileOf(step, word)) ?? '');
    const argv = step.command.words.filter(isOther).map(({ value }) => value);
    return (
      step.argv[0] === 'rm' && argv.length < step.argv.length && !writesProjectFile({ ...step, argv }, root)
    );
  };
  const removals = new Map(steps.filter(deletesOnlyThose).map((step) => [step, undefined]));
  return { line: (kept === line && replaceSteps(line, steps, removals)) || kept, deleted };
}
