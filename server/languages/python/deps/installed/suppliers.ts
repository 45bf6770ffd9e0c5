import { readFileSync } from 'node:fs';
import { filesUnder, hasWord } from '../../../../deps/deep/package-code';
import type { Project } from '../../../../deps/project/project';
import { findModule, modulesIn, stubOf } from './modules';

/** A package with more files or compiled bytes than this can't be searched, and so may supply anything. */
const MOST_FILES = 6000;
const MOST_COMPILED_BYTES = 150e6;
const COMPILED = /\.(so|pyd)$/;

type OccurrenceTest = (before: string, after: string) => boolean;

export const isQuoted: OccurrenceTest = (before, after) =>
  /["']$/.test(before) && /^["']/.test(after) && !before.includes('Literal[');
const isAssigned = (after: string): boolean => /^(, *[\w.]+)* *(:[^=]+)?=(?!=)/.test(after);

/** In `price: decimal.Money = 0` the dotted name is a type, and is not what is set. */
const IN_ANNOTATION = /(^|[(,]) *(?!else|try|except|finally)\w+: *[\w.]+$/;

/** What code does to an object that is not its own. */
export const isPatch: OccurrenceTest = (before, after) =>
  (/(?<!\bself)\.$/.test(before) && isAssigned(after) && !IN_ANNOTATION.test(before)) ||
  (/(setattr|patch|add_to_class)\b/.test(before) && /^["']/.test(after));

/** Whatever may give some object this attribute. */
export const isAttribute: OccurrenceTest = (before, after) =>
  isQuoted(before, after) ||
  /\b(def|class) $/.test(before) ||
  (/(^|[.,(])\s*$/.test(before) && (isAssigned(after) || /^: \S/.test(after)));

/** Whatever may give some module this name. */
export const isGlobal: OccurrenceTest = (before, after) =>
  isQuoted(before, after) ||
  isPatch(before, after) ||
  /^((async )?def |\s*(class |(from \S+ )?import [\w ,.(]*|\w+ as |global [\w ,]*))$/.test(before) ||
  (/\bdef $/.test(before) && !/^\((self|cls|$)/.test(after)) ||
  (/^(\w+, )*$/.test(before) && /^( =|: |,)/.test(after));

export function ownCodeMatches(project: Project, test: (text: string) => boolean): boolean {
  return project.files.some((file) => file.endsWith('.py') && test(project.read(file) ?? ''));
}

/** Searches code for what could supply a name. */
export class PythonSuppliers {
  constructor(
    readonly project: Project,
    private readonly roots: string[],
  ) {}

  inProject(name: string, test: OccurrenceTest): boolean {
    return ownCodeMatches(this.project, (text) => hasWord(text, name, test));
  }

  inPackages(tops: Iterable<string>, name: string, test: OccurrenceTest): boolean {
    return this.anyText(tops, (text) => hasWord(text, name, test));
  }

  anyText(tops: Iterable<string>, test: (text: string) => boolean | undefined): boolean {
    return [...tops].some((top) => {
      const files = this.listing(top);
      const read = (file: string): string => this.project.read(file) ?? '';
      return files.length >= MOST_FILES || files.some((file) => !COMPILED.test(file) && test(read(file)));
    });
  }

  /** An extension module holds each of its names as a C string. */
  inExtensions(tops: Iterable<string>, name: string): boolean {
    const files = [...tops].flatMap((top) => this.listing(top)).filter((file) => COMPILED.test(file));
    if (files.reduce((sum, file) => sum + (this.project.disk.stat(file)?.size ?? 0), 0) > MOST_COMPILED_BYTES)
      return true;
    return files.some((file) => readFileSync(file).includes(`${name}\0`));
  }

  /** Installed packages that are named after one of these, as `flask_login` and `pytest_django` are. */
  pluginsOf(tops: string[]): string[] {
    return this.roots
      .flatMap((root) => [...modulesIn(this.project, root).keys()])
      .filter((other) => !tops.includes(other) && other.split('_').some((word) => tops.includes(word)));
  }

  private listing(top: string): string[] {
    const { project, roots } = this;
    const { folders = [], source = stubOf(project, roots, [top]) } = findModule(project, roots, top) ?? {};
    if (folders.length > 0)
      return folders.flatMap((folder) => filesUnder(project, folder, /\.(pyi?|so|pyd)$/, MOST_FILES));
    const files = roots.flatMap((root) =>
      (modulesIn(project, root).get(top) ?? []).map((name) => `${root}/${name}`),
    );
    return files.concat(source ?? []);
  }
}
