import type * as TS from 'typescript';
import { statsOf } from '../../../../platform/files';
import { toPosix } from '../../../../platform/paths';
import { neededImports, specifiersIn } from './needed-imports';
import { isInstalled, isTypeScript, type TypeQuestion } from './question';

/** Node.js's and the language's own declarations add nothing to a package's types. */
const ADDS_TO_TYPES = /\bdeclare (module|global)\b|<reference (?!types=["']node["']|lib=)/;
/** A file without these declares globals. */
const IS_MODULE = /^(import|export)\b/m;
const LIBRARY = ['lib.esnext.d.ts'];

/** Parsed files, which outlive a question so that the next one is answered quickly. */
const parsed = new Map<string, { stamp: string; file: TS.SourceFile | undefined }>();

/** The project's settings, with JavaScript checked too, and the files that its tsconfig includes. */
function settingsOf(ts: typeof TS, config: string | undefined): [TS.CompilerOptions, string[]] {
  const host = { ...ts.sys, onUnRecoverableConfigFileDiagnostic: () => undefined };
  const own = config === undefined ? undefined : ts.getParsedCommandLineOfConfigFile(config, {}, host);
  const options = {
    ...{ strict: true, esModuleInterop: true, jsx: ts.JsxEmit.Preserve },
    ...(own?.options.module === undefined && { module: ts.ModuleKind.Preserve }),
    ...own?.options,
    ...{ allowJs: true, checkJs: true, noCheck: false, noEmit: true, maxNodeModuleJsDepth: 0 },
    target: ts.ScriptTarget.ESNext,
  };
  return [options, own?.fileNames ?? []];
}

function hostFor(ts: typeof TS, question: TypeQuestion, options: TS.CompilerOptions): TS.CompilerHost {
  const texts = new Map(question.files.map(({ file, text }) => [toPosix(file), text]));
  const host = ts.createCompilerHost(options, true);
  const read = host.getSourceFile.bind(host);
  host.jsDocParsingMode = ts.JSDocParsingMode.ParseForTypeInfo;
  host.getSourceFile = (file, format) => {
    const text = texts.get(file);
    if (text !== undefined) return ts.createSourceFile(file, text, format, true);
    const stats = statsOf(file);
    const stamp = JSON.stringify([question.compiler, format, stats?.ino, stats?.size, stats?.ctimeMs]);
    if (parsed.get(file)?.stamp !== stamp) parsed.set(file, { stamp, file: read(file, format) });
    return parsed.get(file)?.file;
  };
  return host;
}

/** Loads only the imports that the wanted lines need. An error in this program has to be confirmed in the full one. */
export function smallProgram(ts: typeof TS, question: TypeQuestion): TS.Program {
  const options = { ...settingsOf(ts, question.config)[0], types: [], lib: LIBRARY };
  const needed = new Map(
    question.files.map(({ file, text, lines }) => [
      toPosix(file),
      neededImports(ts, ts.createSourceFile(file, text, ts.ScriptTarget.ESNext, true), lines),
    ]),
  );
  const host = hostFor(ts, question, options);
  const cache = ts.createModuleResolutionCache('', (file) => file, options);
  host.resolveModuleNameLiterals = (literals, from, _project, _options, source) =>
    literals.map((literal) => {
      if (needed.get(from)?.includes(literal.text) === false) return { resolvedModule: undefined };
      const mode = ts.getModeForUsageLocation(source, literal, options);
      return ts.resolveModuleName(literal.text, from, options, host, cache, undefined, mode);
    });
  return ts.createProgram([...needed.keys()], options, host);
}

/** The main files of the type packages that the compiler loads unasked. */
function typePackages(
  ts: typeof TS,
  own: TS.CompilerOptions,
  host: TS.CompilerHost,
  { config, files }: TypeQuestion,
): string[] {
  // From version 6 on, the installed @types packages are loaded only on request.
  const options = { ...own, types: own.types ?? (parseInt(ts.version) >= 6 ? ['*'] : undefined) };
  return ts
    .getAutomaticTypeDirectiveNames(options, host)
    .filter((name) => name !== 'node')
    .map((name) => ts.resolveTypeReferenceDirective(name, config ?? files[0]?.file, options, host))
    .flatMap(({ resolvedTypeReferenceDirective }) => resolvedTypeReferenceDirective?.resolvedFileName ?? []);
}

/**
 * Also loads all that can add to a type: the project's own declarations, and the files that augment a module or the
 * global scope in every package that it imports. Searching a file for that is far cheaper than loading it.
 */
export function fullProgram(ts: typeof TS, question: TypeQuestion): TS.Program {
  const [own, included] = settingsOf(ts, question.config);
  const options = { ...own, types: [], lib: LIBRARY };
  const host = hostFor(ts, question, options);
  const cache = ts.createModuleResolutionCache('', (file) => file, options);
  const roots = new Set(question.files.map(({ file }) => toPosix(file)));
  const files = new Set([
    ...included,
    ...question.others.map(toPosix),
    ...typePackages(ts, own, host, question),
  ]);
  for (const file of files) {
    const text = ts.sys.readFile(file) ?? '';
    const declaresGlobals =
      (/\.d\.[cm]?ts$/.test(file) || text.includes('declare ')) && !IS_MODULE.test(text);
    if (ADDS_TO_TYPES.test(text) || declaresGlobals) roots.add(file);
    const mode = ts.getImpliedNodeFormatForFile(file, cache.getPackageJsonInfoCache(), host, options);
    for (const specifier of new Set(specifiersIn(text.replace(/^\s*\*.*/gm, '')))) {
      if (!isInstalled(file) && specifier.startsWith('./')) continue;
      const { resolvedModule } = ts.resolveModuleName(specifier, file, options, host, cache, undefined, mode);
      if (resolvedModule && isTypeScript(resolvedModule.resolvedFileName))
        files.add(resolvedModule.resolvedFileName);
    }
  }
  return ts.createProgram([...roots], options, host);
}
