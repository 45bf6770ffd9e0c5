/** The paths that a language's tools write. Each pattern is matched against a `/` path from the project's root. */
export interface ToolFolders {
  /** Installed packages and tools' own state, which are never the project's files. */
  installed?: RegExp;
  /** Build output, which may be committed. */
  generated?: RegExp;
}

const TOOL_STATE = /(^|\/)\.(git|hg|svn|jj|cache)\//;
/** Content that is wrong on purpose, somebody else's, or built. */
const NOT_SOURCE =
  /(^|\/)(([\w.]+[-_.])?_*fixtures?_*|test[-_]?data|expect(ed|[-_]?data)|goldens?|_?vendor(ed)?|third[-_]?party|3rd[-_]?party|dist|lcov-report|htmlcov)\/|(^|\/)coverage\/(prettify|sorter|block-navigation)\.js$/;

const anyOf = (patterns: (RegExp | undefined)[], flags?: string): RegExp =>
  new RegExp(patterns.flatMap((pattern) => pattern?.source ?? []).join('|'), flags);

/** Tells a project's own source from the folders to pass over. A folder's path ends in `/`. */
export class Folders {
  private readonly installed: RegExp;
  private readonly notSource: RegExp;

  constructor(languages: readonly { folders?: ToolFolders }[]) {
    this.installed = anyOf([TOOL_STATE, ...languages.map(({ folders }) => folders?.installed)]);
    this.notSource = anyOf([NOT_SOURCE, ...languages.map(({ folders }) => folders?.generated)], 'i');
  }

  isInstalled(file: string): boolean {
    return this.installed.test(file);
  }

  /** Whether the file lies among installed packages, fixtures, vendored code or build output. */
  isPassedOver(file: string): boolean {
    return this.notSource.test(file) || this.installed.test(file);
  }
}
