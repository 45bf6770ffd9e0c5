import type * as TS from 'typescript';
import { statsOf } from '../../../../platform/files';
import { toPosix } from '../../../../platform/paths';
import { neededImports, specifiersIn } from './needed-imports';
import { isTypeScript, type TypeQuestion } from './question';

const ADDS_TO_TYPES = /\bdeclare (module|global|namespace)\b|<reference /;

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
  const options = { ...settingsOf(ts, question.config)[0], types: [], lib: ['lib.esnext.d.ts'] };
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

/** Also loads all that can add to a type: the project's own declarations, and every package that it imports. */
export function fullProgram(ts: typeof TS, question: TypeQuestion): TS.Program {
  const [own, included] = settingsOf(ts, question.config);
  // From version 6 on, the installed @types packages are loaded only on request.
  const types = own.types ?? (parseInt(ts.version) >= 6 ? ['*'] : undefined);
  const options = { ...own, types, lib: ['lib.esnext.d.ts', ...(own.lib ?? ['lib.dom.d.ts'])] };
  const host = hostFor(ts, question, options);
  const cache = ts.createModuleResolutionCache('', (file) => file, options);
  const sources = new Set([...included, ...question.others.map(toPosix)]);
  const additions = [...sources].flatMap((file) => {
    const text = ts.sys.readFile(file) ?? '';
    if (/\.d\.[cm]?ts$/.test(file) || ADDS_TO_TYPES.test(text)) return [file];
    const mode = ts.getImpliedNodeFormatForFile(file, cache.getPackageJsonInfoCache(), host, options);
    return specifiersIn(text)
      .filter((specifier) => !specifier.startsWith('./'))
      .map((specifier) => ts.resolveModuleName(specifier, file, options, host, cache, undefined, mode))
      .flatMap(({ resolvedModule }) => resolvedModule?.resolvedFileName ?? [])
      .filter((target) => isTypeScript(target) && !sources.has(target));
  });
  const roots = [...question.files.map(({ file }) => file), ...additions];
  return ts.createProgram([...new Set(roots.map(toPosix))], options, host);
}
