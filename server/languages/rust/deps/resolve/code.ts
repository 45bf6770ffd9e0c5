import type { SourceText } from '../../../../deps/ecosystem';
import { folderOf, type Project } from '../../../../deps/project/project';
import { doubted, resolved, type Named, type Problem } from '../../../../deps/reference';
import { remember } from '../../../../formats/maps';
import { crateUse } from '../crate-use';
import { manifestsOver, ownCrate, type CargoManifestFile } from '../manifest/manifest';
import { mayBeLibraryOf, popularSpelling } from '../names';
import { readOutline, type PathUse, type RustOutline } from '../source/outline';
import type { RustToken } from '../source/tokens';
import { unlessNewer } from '../toolchain';
import { identifierOf } from '../../formats/cargo';
import { doubtAbout } from './doubts';
import { allExterns, externsOver, libraryOf, outlinesUnder, type Extern } from './package';
import { checkStandardPath } from './standard';

const STANDARD = /^(std|core|alloc)$/;
const TOOLCHAIN_CRATES =
  /^(proc_macro|test|compiler_builtins|panic_abort|panic_unwind|unwind|std_detect|stable_mir|rustc(_\w+)?|rustdoc|clippy_utils|kani)$/;
/** A path's own keywords, and types, since no crate is named in CamelCase. */
const NO_CRATE = /^(crate|self|super|_)$|^[A-Z]/;
/** What a document's examples call the reader's own modules. */
const EXAMPLE_MODULE =
  /^(app|models?|utils?|helpers?|schema|routes|handlers|errors?|types|common|bindings|proto|prelude)$/;
/** Tests of error messages, and scripts that list their own dependencies. */
const WRONG_ON_PURPOSE = /(^|\/)(ui|compile[-_]fail|fail|ui-\w+)\//;
const OWN_MANIFEST = /^(#!.*\s+)?---|^\/\/[!#] ?(```cargo|\[dependencies\])|^\/\/ cargo-deps:|^\/\/@ ?aux-/m;

const snakeCase = (name: string): string => name.replace(/\B[A-Z]/g, '_$&').toLowerCase();

class RustCodeChecker {
  private readonly folder: string;
  private readonly outline: RustOutline;
  private readonly manifests: CargoManifestFile[];
  private readonly externs = new Map<string, Extern | undefined>();

  constructor(
    private readonly source: SourceText,
    private readonly project: Project,
  ) {
    this.folder = folderOf(source.file);
    this.outline = readOutline(source.text);
    this.manifests = manifestsOver(project, this.folder);
  }

  async check(): Promise<Named[]> {
    const { paths } = this.outline;
    const imports = new Map(
      paths.filter(({ kind }) => kind === 'import').map((use) => [use.segments[0], use]),
    );
    const crates = await Promise.all(
      [...imports].map(async ([first, use]) => first && this.checkCrate(first, use)),
    );
    return [...crates, ...paths.map((use) => this.checkBelow(use))].filter((found) => found !== undefined);
  }

  private externNamed(name: string): Extern | undefined {
    const over = externsOver(this.project, this.folder);
    const isCalled = ({ dependency }: Extern): boolean => identifierOf(dependency.key) === name;
    return remember(
      this.externs,
      name,
      () => over.find(isCalled) ?? over.find((one) => libraryOf(this.project, one) === name),
    );
  }

  /** The folder whose Rust files share names with this one. */
  private get home(): string {
    return this.manifests[0] ? folderOf(this.manifests[0].file) : '';
  }

  /** Whether the package has a module or an item of this name, which a glob or the 2015 edition may put in scope. */
  private isOwnName(name: string): boolean {
    const { outlines, modules } = outlinesUnder(this.project, this.home);
    const signs = [`mod ${name}`, `${name}.rs`, `name = "${name}"`, `cargo new ${name}`];
    const isInDocument = (sign: string): boolean => identifierOf(this.source.document ?? '').includes(sign);
    if (this.source.isSnippet && (EXAMPLE_MODULE.test(name) || signs.some(isInDocument))) return true;
    return (
      modules.has(name) ||
      outlines.some(({ names }) => names.has(name)) ||
      [...this.outline.names].some((item) => snakeCase(item) === name)
    );
  }

  private async checkCrate(
    first: RustToken,
    { isConditional, segments }: PathUse,
  ): Promise<Named | undefined> {
    const { project, folder, manifests, source } = this;
    const { text: name, start, end } = first;
    if (STANDARD.test(name)) return resolved(first, name, 'Part of the standard library.');
    if (NO_CRATE.test(name) || this.outline.names.has(name)) return undefined;
    // `use helper as other;` may rename a function or a constant.
    if (segments.length === 1 && new RegExp(`\\b(fn|const|static) +${name}\\b`).test(source.text))
      return undefined;
    const declared = (extern: Extern): Named =>
      crateUse(project, extern.folder, { ...extern.dependency, start, end }, 'declared-import');
    const extern = this.externNamed(name);
    if (extern) return declared(extern);
    const note =
      ownCrate(project, 'library', name) ??
      (TOOLCHAIN_CRATES.test(name) ? 'It comes with the toolchain.' : undefined);
    if (note) return resolved(first, name, note);
    if (this.isOwnName(name) || manifests.some(({ manifest }) => manifest.fault)) return undefined;
    const likely =
      externsOver(project, folder).find(
        (one) => !libraryOf(project, one) && mayBeLibraryOf(one.dependency.name, name),
      ) ??
      allExterns(project).find(
        ({ dependency }) => identifierOf(dependency.key) === name && !popularSpelling(name),
      );
    if (likely) return declared(likely);
    const use = crateUse(project, folder, { key: name, name, start, end }, 'import');
    if (use.type !== 'package') return use;
    const doubt = isConditional
      ? 'It is compiled only under a configuration that may supply it.'
      : await doubtAbout(name, { project, source, home: this.home, outline: this.outline });
    return { ...use, doubt, manifest: manifests.find(({ manifest }) => manifest.name)?.file };
  }

  private checkBelow(use: PathUse): Problem | undefined {
    const name = use.segments[0]?.text ?? '';
    if (this.outline.names.has(name) || this.externNamed(name)) return undefined;
    const found = STANDARD.test(name) ? checkStandardPath(use) : undefined;
    if (!found || this.isOwnName(name) || ownCrate(this.project, 'library', name)) return undefined;
    const isUnsure = use.isConditional || this.usesUnstableFeatures();
    const doubt = 'It may belong to another nightly or another configuration.';
    return unlessNewer(this.project, this.folder, isUnsure ? doubted(found, doubt) : found);
  }

  /** Unstable items come and go, and the table has only one nightly's. */
  private usesUnstableFeatures(): boolean {
    const roots = ['src/lib.rs', 'src/main.rs'].map((file) =>
      this.project.read(this.home ? `${this.home}/${file}` : file),
    );
    return [this.source.text, ...roots].some((text) =>
      /^#!\[(cfg_attr\([^\]]*)?feature\((?!doc_)/m.test(text ?? ''),
    );
  }
}

export async function checkCode(source: SourceText, project: Project): Promise<Named[]> {
  const { file, text } = source;
  const isExempt = WRONG_ON_PURPOSE.test(file) && /(^|\/)tests?\//.test(file);
  if (isExempt || OWN_MANIFEST.test(text) || project.isFile(file.replace(/rs$/, 'stderr'))) return [];
  // Rustdoc hides an example's lines behind `# `.
  const code = source.isSnippet ? text.replace(/^(\s*)# /gm, '$1  ') : text;
  return new RustCodeChecker({ ...source, text: code }, project).check();
}
