// Altered versions of the changed code. A test that still passes on one does not check what was altered.
import { withTexts, type FileSet } from '../project/store';
import { withEdits, type TextEdit } from './edits';
import { crashing, returning } from './hunks/stubs';
import type { NamedFunction } from './source/functions';
import type { Change } from './tree';

export interface FileEdits {
  file: string;
  /** Edits to the candidate's text. If they are absent, the whole file is replaced by the base's version. */
  edits?: TextEdit[];
}

export interface Variant {
  kind: 'undo' | 'empty' | 'wrong-result' | 'throw' | 'operator';
  edits: FileEdits[];
}

function editing(
  kind: Variant['kind'],
  functions: NamedFunction[],
  edit: (fn: NamedFunction) => TextEdit[],
): Variant {
  return { kind, edits: functions.map((fn) => ({ file: fn.node.source.file, edits: edit(fn) })) };
}

/** The candidate with these hunks taken back. */
export const undoing = (hunks: FileEdits[]): Variant => ({ kind: 'undo', edits: hunks });

/** Each function returns at once, with nothing or with the zero value of its type. */
export const emptied = (functions: NamedFunction[]): Variant =>
  editing('empty', functions, (fn) => returning(fn));

/** Each function throws as soon as it is called. */
export const throwing = (functions: NamedFunction[]): Variant => editing('throw', functions, crashing);

/** Each function returns a wrong result. `index` picks one of its language's `wrongVersions`. */
export const withWrongResults = (functions: NamedFunction[], index: number): Variant =>
  editing('wrong-result', functions, (fn) => {
    const versions = fn.node.source.rules.wrongVersions(fn);
    return versions[index] ?? versions.at(-1) ?? [];
  });

/** One operator or constant is replaced. */
export const mutated = (file: string, edit: TextEdit): Variant => ({
  kind: 'operator',
  edits: [{ file, edits: [edit] }],
});

/** The files of the project in this variant. */
export async function filesOf(variant: Variant, { base, candidate }: Change): Promise<FileSet> {
  const files = new Map(candidate.files);
  const texts = new Map<string, string>();
  for (const file of new Set(variant.edits.map((each) => each.file))) {
    const own = variant.edits.filter((each) => each.file === file);
    const inBase = base.files.get(file);
    if (own.every(({ edits }) => edits)) {
      const edits = own.flatMap(({ edits = [] }) => edits);
      texts.set(file, withEdits((await candidate.read(file)) ?? '', edits));
    } else if (inBase) files.set(file, inBase);
    else files.delete(file);
  }
  return withTexts(files, texts);
}
