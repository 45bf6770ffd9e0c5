import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { applyEdits, modify } from 'jsonc-parser';
import { languageOf } from '../change/language';
import { UserError } from '../platform/errors';
import { readText } from '../platform/files';
import { relativeInside, toPosix } from '../platform/paths';
import { withTexts, type FileSet } from '../project/store';
import type { ScriptEdit } from '../shell/classify';
import { planBuild, planCheck } from '../shell/plan';
import { scriptFile } from '../shell/roles';
import { redactLine } from '../shell/secrets';
import type { Replay } from './prepare';
import { projectFilesOf } from './project-files';
import type { Relocation } from './sandbox/relocation';

/** A line that runs before the check. Its folder starts at the root. */
export interface BuildStep {
  directory: string;
  line: string;
  /** We chose it, and the user may never have run it. */
  isFound?: boolean;
}

/** Each state has its own scripts and recipes, so each is planned by itself. */
async function scriptEditsFor(files: FileSet, replay: Replay, builds: BuildStep[]): Promise<ScriptEdit[]> {
  const { store, env, plan, supports, change, barrier } = replay;
  const context = {
    root: change.root,
    env,
    runners: supports.flatMap(({ runners }) => runners),
    project: projectFilesOf(store, files),
  };
  const edits: ScriptEdit[] = [];
  for (const { directory, line, isFound } of builds) {
    const onlyPlainBuilds = isFound && !barrier;
    const build = await planBuild(line, {
      ...context,
      cwd: path.join(change.root, directory),
      onlyPlainBuilds,
    });
    if (build.obstacle) throw new UserError(redactLine(build.obstacle));
    edits.push(...build.scriptEdits);
  }
  const own =
    files === replay.candidate
      ? plan
      : await planCheck(plan.source.line, { ...context, cwd: plan.source.cwd });
  if (own?.obstacle) throw new UserError(redactLine(own.obstacle));
  return [...edits, ...(own ?? plan).scriptEdits];
}

/**
 * A state as the sandbox runs it. Scripts and recipes lose the steps that are no part of the check, and test code that
 * the change wrote, which agents fill with absolute paths, is led into the sandbox.
 */
export async function runnableState(
  files: FileSet,
  replay: Replay,
  relocation: Relocation,
  builds: BuildStep[],
): Promise<FileSet> {
  const { store, split, request } = replay;
  const texts = new Map<string, string>();
  const written = split
    .filter(
      ({ side, path: file }) =>
        side === 'test' && (languageOf(request.languages, file) ?? file.endsWith('.sh')),
    )
    .map((change) => change.path);
  for (const [at, text] of (await store.read(written.map((file) => files.get(file)))).entries()) {
    const relocated = text && relocation.source(text);
    if (relocated && relocated !== text) texts.set(written[at] ?? '', relocated);
  }
  for (const { file: absolute, name, text: edited } of await scriptEditsFor(files, replay, builds)) {
    const file = relativeInside(relocation.from, absolute) ?? '';
    const text = texts.get(file) ?? (await store.text(files, file));
    if (text !== undefined)
      texts.set(
        file,
        name === undefined ? edited : applyEdits(text, modify(text, ['scripts', name], edited, {})),
      );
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
