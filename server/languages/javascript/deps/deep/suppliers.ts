import { assemblyOf, filesUnder, hasWord } from '../../../../deps/deep/package-code';
import { remember } from '../../../../deps/project/disk';
import type { Project } from '../../../../deps/project/project';
import { readText } from '../../../../platform/files';
import { escapeRegExp } from '../../../../platform/text';
import { filesOf, isDeclaration } from '../installed/entries';
import type { InstalledPackage } from '../installed/packages';
import type { Relatives } from './relatives';
import type { UndeclaredName } from './question';

/** A package with more files than this can't be searched, and so may supply anything. */
const MOST_OWN_FILES = 12_000;
/** Other packages add to a type near their entry, so only their outermost files are searched. */
const MOST_PLUGIN_FILES = 600;
const MOST_OTHER_FILES = 60;
/** An entry file this short only passes on another. */
const SHIM_LENGTH = 2000;

const CODE = /\.([cm]?js|d\.[cm]?ts|node)$|^binding\.gyp$/;
const AUGMENTS = /\bdeclare (module|global)\b/;
const PASSES_ON = /export ?\* ?from|export_?star|reExport|\.\.\.require\(|Object\.(assign|keys)\(/i;
const LINK = /(?:\brequire\(|\bfrom ?)['"]([^'"]+)/g;
const WHOLESALE_LINK =
  /(?:export ?\* ?from ?|(?:exports ?= ?|[sS]tar\(|reExport\(\w+, ?|\.\.\.)require\()['"]([^.'"][^'"]*)/g;

const isComment = (before: string): boolean => /^\s*(\/\/|\/?\*\s|\/\*\*)|\s\/\/ /.test(before);
const isAssigned = (before: string, after: string): boolean =>
  /(\.|\[['"])$/.test(before) && /^(['"]\])?\s*(\?\?|\|\|)?=(?![=>])/.test(after);

/** `other.name = …` or `defineProperty(other, 'name'`: what code does to an object that is not its own. */
function isPatch(before: string, after: string): boolean {
  if (isComment(before) || /\b(this|exports)\.$/.test(before)) return false;
  return isAssigned(before, after) || /(defineProperty|spyOn|stub)\([^,]+, ?['"]$/.test(before);
}

/** A method, a key, an export, an assignment or a string: all but a use, a local variable and prose. */
function isDefinition(before: string, after: string): boolean {
  if (isComment(before)) return false;
  if (before.endsWith('.')) return isAssigned(before, after);
  if ((/['"`]$/.test(before) && /^['"`]/.test(after)) || /^[\w ,|]*['"`]\.split\(/.test(after)) return true;
  if (/\b(as|get|static|async|readonly|export [\w *]+)\s$/.test(before)) return true;
  // An import, an argument or an element only looks like a shorthand key.
  if (/^\s*import\b|[([][^{}()[\]]*$/.test(before)) return false;
  const isMethod = /^\s*(<|\((.*\) ?[{:]|[^;]*[,{]$|$))/.test(after);
  return /(^|[{},;*])\s*$/.test(before) && (isMethod || /^\s*([:,};]|\?[:(<]|=[^=>]|$)/.test(after));
}

type TextTest = (text: string) => boolean | undefined;

/** Searches code for what could supply a name that the declarations lack. It keeps all that it reads. */
export class Suppliers {
  private readonly listings = new Map<string, string[]>();
  private readonly texts = new Map<string, string>();

  constructor(private readonly project: Project) {}

  /** A file that may supply the name. */
  supplierOf(found: UndeclaredName, relatives: Relatives, isTyped: boolean): string | undefined {
    const { name, role, isModule } = found;
    if (role === 'option') return this.readerOf(name, relatives);
    const stems = relatives.stems.map(escapeRegExp).join('|');
    const augmentation = new RegExp(
      `\\bdeclare (module ['"]@?(${stems})|global\\b[^]{0,300}namespace (${stems}))`,
      'i',
    );
    const adds =
      (test: typeof isPatch): TextTest =>
      (text) =>
        hasWord(text, name) && (AUGMENTS.test(text) ? augmentation.test(text) : hasWord(text, name, test));
    const ownTest = role === 'export' || (isModule && isTyped) ? isPatch : isDefinition;
    // TypeScript would not compile a use of what another package adds without declaring it.
    const patchesOwner = (before: string, after: string): boolean =>
      !isTyped && isPatch(before, after) && (!before.endsWith('.prototype.') || before.includes(found.owner));
    return (
      this.inOwners(found, relatives, isTyped) ??
      this.find(this.ownCode(), (text) =>
        hasWord(text, name, (before, after) => AUGMENTS.test(text) || ownTest(before, after)),
      ) ??
      this.find(this.codeOf(relatives.plugins, MOST_PLUGIN_FILES), adds(isModule ? isPatch : isDefinition)) ??
      (isModule ? undefined : this.find(this.codeOf(relatives.others, MOST_OTHER_FILES), adds(patchesOwner)))
    );
  }

  private readerOf(option: string, { owners, plugins }: Relatives): string | undefined {
    const isRead = (before: string, after: string): boolean =>
      !isComment(before) && (before.endsWith('.') || isDefinition(before, after));
    const installed = [...this.codeOf(owners, MOST_OWN_FILES), ...this.codeOf(plugins, MOST_PLUGIN_FILES)];
    return (
      this.find(installed, (text) => hasWord(text, option, isRead)) ??
      this.find(this.ownCode(), (text) =>
        hasWord(text, option, (before) => before.endsWith('.') || AUGMENTS.test(text)),
      )
    );
  }

  private inOwners(
    found: UndeclaredName,
    { owners, entries }: Relatives,
    isTyped: boolean,
  ): string | undefined {
    const { name, role, declarations, values } = found;
    const defines: TextTest = (text) => hasWord(text, name, isDefinition);
    const front = this.withShimTargets(entries);
    const beside = declarations.map((file) => file.replace(/\.d\.([cm]?)ts$/, '.$1js'));
    const proxy = role === 'export' ? /exports ?= ?new Proxy\(/ : /(=|=>|return|default) ?new Proxy\(/;
    const proxied = this.find([...front, ...beside.slice(0, 1)], (text) => proxy.test(text));
    if (proxied) return proxied;
    // An entry that spells out every declared export would spell an undeclared one too.
    const listsExports =
      values?.every((value) => value === 'default' || this.find(front, (text) => text.includes(value))) &&
      !this.find(front, (text) => PASSES_ON.test(text));
    if (listsExports && front.length > 0) return this.find(front, defines);

    const listed = owners.flatMap((owner) => this.listing(owner, MOST_OWN_FILES));
    const unreadable = listed[MOST_OWN_FILES - 1] ?? listed.find((file) => /\.(node|gyp)$/.test(file));
    if (unreadable) return unreadable;
    const code = this.codeOf(owners, MOST_OWN_FILES);
    // Where a class was compiled beside its declaration, other files can add to it only from outside.
    const isCompiledBeside =
      role === 'member' &&
      this.read(beside[0] ?? '').includes(`class ${found.owner} `) &&
      beside.every((file) => /\bclass \w/.test(this.read(file)));
    if (isTyped && isCompiledBeside)
      return this.find(beside, defines) ?? this.find(code, (text) => hasWord(text, name, isPatch));
    const passedOn = this.withShimTargets(entries.flatMap((file) => this.linksOf(file, WHOLESALE_LINK)));
    // TypeScript would not compile a use of an assembled name that the declarations lack.
    const assembly = isTyped ? undefined : assemblyOf(name);
    return this.find([...code, ...passedOn], (text) => defines(text) || assembly?.test(text));
  }

  private find(files: string[], test: TextTest): string | undefined {
    return files.find((file) => test(this.read(file)));
  }

  private withShimTargets(entries: string[]): string[] {
    const files = new Set(entries);
    for (const file of files)
      if (this.read(file).length < SHIM_LENGTH && files.size < MOST_OTHER_FILES)
        for (const target of this.linksOf(
          file,
          /exports ?= ?require\(/.test(this.read(file)) ? LINK : WHOLESALE_LINK,
        ))
          files.add(target);
    return [...files];
  }

  private linksOf(file: string, link: RegExp): string[] {
    return [...this.read(file).matchAll(link)]
      .flatMap(([, specifier = '']) => filesOf(this.project, file, specifier))
      .filter((target) => /\.[cm]?js$/.test(target));
  }

  private listing({ folder }: InstalledPackage, most: number): string[] {
    return remember(this.listings, `${most} ${folder}`, () => filesUnder(folder, CODE, most));
  }

  /** Code, and the declarations that add to other modules. */
  private codeOf(packages: InstalledPackage[], most: number): string[] {
    return packages
      .flatMap((one) => this.listing(one, most))
      .filter((file) => !file.endsWith('.node') && (!isDeclaration(file) || AUGMENTS.test(this.read(file))));
  }

  private ownCode(): string[] {
    return this.project.files.filter((file) => /\.([cm]?[jt]s|[jt]sx|vue|svelte|astro|patch)$/.test(file));
  }

  private read(file: string): string {
    const { project } = this;
    return remember(
      this.texts,
      file,
      () => (project.isUnsaved(file) ? project.read(file) : readText(project.absolute(file))) ?? '',
    );
  }
}
