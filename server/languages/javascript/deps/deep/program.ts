import type * as TS from 'typescript';
import type { Range } from '../../../../formats/positions';
import { statsOf } from '../../../../platform/files';
import { toPosix } from '../../../../platform/paths';
import { neededImports, specifiersIn } from './needed-imports';
import { isInstalled, isTypeScript, type TypeQuestion } from './question';

/** Node.js's and the language's own declarations add nothing to a package's types. */
const ADDS_TO_TYPES = /\bdeclare (module|global)\b|<reference (?!types=["']node["']|lib=)/;
const DECLARATIONS = /\.d\.[cm]?ts$/;
/** A file without these declares globals. */
const IS_MODULE = /^(import|export)\b/m;

/** Parsed files, which outlive a question so that the next one is answered quickly. */
const parsed = new Map<string, { stamp: string; file: TS.SourceFile | undefined }>();

/** Builds the programs for one question. They share their settings, their parsed files and their resolved imports. */
export class Programs {
  /** The project's settings, with JavaScript checked too. */
  private readonly options: TS.CompilerOptions;
  private readonly tsconfig?: TS.ParsedCommandLine;
  private readonly host: TS.CompilerHost;
  private readonly resolutions: TS.ModuleResolutionCache;
  private readonly asked = new Map<string, { text: string; lines: Range[] }>();

  constructor(
    private readonly ts: typeof TS,
    private readonly question: TypeQuestion,
  ) {
    const reader = { ...ts.sys, onUnRecoverableConfigFileDiagnostic: () => undefined };
    if (question.config) this.tsconfig = ts.getParsedCommandLineOfConfigFile(question.config, {}, reader);
    const own = this.tsconfig?.options;
    this.options = {
      ...{ strict: true, esModuleInterop: true, jsx: ts.JsxEmit.Preserve },
      ...(own?.module === undefined && { module: ts.ModuleKind.Preserve }),
      ...own,
      ...{ allowJs: true, checkJs: true, noCheck: false, noEmit: true, maxNodeModuleJsDepth: 0 },
      ...{ target: ts.ScriptTarget.ESNext, lib: ['lib.esnext.d.ts'], types: [] },
    };
    this.resolutions = ts.createModuleResolutionCache('', (file) => file, this.options);
    this.host = {
      ...ts.createCompilerHost(this.options),
      jsDocParsingMode: ts.JSDocParsingMode.ParseForTypeInfo,
      getSourceFile: (file, format) => this.parse(file, format),
      getModuleResolutionCache: () => this.resolutions,
    };
    for (const one of question.files) this.asked.set(toPosix(one.file), one);
  }

  /** Loads only the imports that the wanted lines need. An error in this program has to be confirmed in the full one. */
  small(): TS.Program {
    const needed = new Map<string, string[]>();
    for (const [file, { text, lines }] of this.asked)
      needed.set(file, neededImports(this.ts, file, text, lines));
    return this.load([], (from, specifier) => needed.get(from)?.includes(specifier) ?? true);
  }

  /**
   * Also loads all that can add to a type: the project's own declarations, and the files that augment a module or the
   * global scope in every package that it imports. Searching a file for that is far cheaper than loading it.
   */
  full(): TS.Program {
    const { ts, host, options, resolutions } = this;
    const own = [...(this.tsconfig?.fileNames ?? []), ...this.question.others.map(toPosix)];
    const files = new Set([...own, ...this.typePackages()]);
    const roots: string[] = [];
    for (const file of files) {
      const text = this.read(file) ?? '';
      const declaresGlobals = (DECLARATIONS.test(file) || text.includes('declare ')) && !IS_MODULE.test(text);
      if (ADDS_TO_TYPES.test(text) || declaresGlobals) roots.push(file);
      const mode = ts.getImpliedNodeFormatForFile(file, resolutions.getPackageJsonInfoCache(), host, options);
      for (const specifier of new Set(specifiersIn(text))) {
        if (!isInstalled(file) && specifier.startsWith('./')) continue;
        const target = this.resolve(specifier, file, mode).resolvedModule?.resolvedFileName;
        if (target && isTypeScript(target)) files.add(target);
      }
    }
    return this.load(roots, () => true);
  }

  private load(roots: string[], follows: (from: string, specifier: string) => boolean): TS.Program {
    const { ts, options } = this;
    return ts.createProgram([...new Set([...this.asked.keys(), ...roots])], options, {
      ...this.host,
      resolveModuleNameLiterals: (literals, from, _project, _options, source) =>
        literals.map((literal) =>
          follows(from, literal.text)
            ? this.resolve(literal.text, from, ts.getModeForUsageLocation(source, literal, options))
            : { resolvedModule: undefined },
        ),
    });
  }

  private resolve(
    specifier: string,
    from: string,
    mode: TS.ResolutionMode,
  ): TS.ResolvedModuleWithFailedLookupLocations {
    const { ts, options, host, resolutions } = this;
    return ts.resolveModuleName(specifier, from, options, host, resolutions, undefined, mode);
  }

  /** Most of a declaration file is documentation, which a pattern removes far faster than the parser skips it. */
  private read(file: string): string | undefined {
    const text = this.ts.sys.readFile(file);
    return DECLARATIONS.test(file) ? text?.replace(/^[ \t]*\/\*\*\s[^]*?\*\//gm, '') : text;
  }

  private parse(
    file: string,
    format: TS.ScriptTarget | TS.CreateSourceFileOptions,
  ): TS.SourceFile | undefined {
    const { ts } = this;
    const asked = this.asked.get(file);
    if (asked) return ts.createSourceFile(file, asked.text, format, true);
    const stats = statsOf(file);
    const stamp = JSON.stringify([this.question.compiler, format, stats?.ino, stats?.size, stats?.ctimeMs]);
    if (parsed.get(file)?.stamp !== stamp) {
      const text = this.read(file);
      parsed.set(file, {
        stamp,
        file: text === undefined ? undefined : ts.createSourceFile(file, text, format),
      });
    }
    return parsed.get(file)?.file;
  }

  /** The main files of the type packages that the compiler loads unasked. */
  private typePackages(): string[] {
    const { ts, host, question } = this;
    // From version 6 on, the installed @types packages are loaded only on request.
    const types = this.tsconfig?.options.types ?? (parseInt(ts.version) >= 6 ? ['*'] : undefined);
    const [options, from] = [{ ...this.options, types }, question.config ?? question.files[0]?.file];
    return ts
      .getAutomaticTypeDirectiveNames(options, host)
      .filter((name) => name !== 'node')
      .map((name) => ts.resolveTypeReferenceDirective(name, from, options, host))
      .flatMap(
        ({ resolvedTypeReferenceDirective }) => resolvedTypeReferenceDirective?.resolvedFileName ?? [],
      );
  }
}
