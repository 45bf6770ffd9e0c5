import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { applyEdits, modify } from 'jsonc-parser';
import { readText } from '../platform/files';
import { relativeInside, toPosix } from '../platform/paths';
import { withTexts, type FileSet } from '../project/store';
import { scriptFile } from '../shell/roles';
import { languageOf } from './language';
import type { Replay } from './prepare';
import type { Relocation } from './sandbox/relocation';

/**
 * A state as the sandbox runs it. Package scripts lose the steps that are no part of the check, and test code that the
 * change wrote, which agents fill with absolute paths, is led into the sandbox.
 */
export async function runnableState(
  files: FileSet,
  { store, plan, split, request }: Replay,
  relocation: Relocation,
): Promise<FileSet> {
  const texts = new Map<string, string>();
  const written = split
    .filter(
      ({ side, path: file }) =>
        side === 'test' && (languageOf(request.languages, file) ?? file.endsWith('.sh')),
    )
    .map((change) => change.path);
  for (const [at, text] of (await store.read(written.map((file) => files.get(file)))).entries()) {
    const relocated = text && relocation.text(text);
    if (relocated && relocated !== text) texts.set(written[at] ?? '', relocated);
  }
  for (const edit of plan.scriptEdits) {
    const file = relativeInside(relocation.from, edit.file) ?? '';
    const text = texts.get(file) ?? (await store.text(files, file));
    if (text !== undefined)
      texts.set(file, applyEdits(text, modify(text, ['scripts', edit.name], edit.text, {})));
  }
  return texts.size === 0 ? files : withTexts(files, texts);
}

/**
 * Leads a text's paths into the sandbox. A script outside the project, such as `/tmp/repro.py`, that reaches the project by
 * its absolute path is replaced by a copy in `scratch` that reaches the sandbox.
 */
export function relocatorFor(
  { plan }: Replay,
  relocation: Relocation,
  scratch: string,
): (text: string) => string {
  const copies = new Map<string, string>();
  for (const { argv, runner } of plan.invocations) {
    const script = runner ? undefined : scriptFile(argv);
    if (!script || !path.isAbsolute(script) || relativeInside(relocation.from, script) !== undefined)
      continue;
    const text = readText(script);
    if (!text || text.includes('\0') || relocation.text(text) === text) continue;
    const copy = path.join(scratch, path.basename(script));
    writeFileSync(copy, relocation.text(text), { mode: 0o700 });
    copies.set(script, toPosix(copy));
  }
  return (text) => copies.get(text) ?? relocation.text(text);
}
