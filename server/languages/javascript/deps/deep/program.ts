import path from 'node:path';
import type * as TS from 'typescript';
import { statsOf } from '../../../../platform/files';
import { toPosix } from '../../../../platform/paths';
import { neededImports, specifiersIn } from './needed-imports';
import type { TypeQuestion } from './question';

/** How far, and how many of, the project's other files are followed. What comes from the rest has no known type. */
const MOST_STEPS = 2;
const MOST_OWN_FILES = 60;

/** Parsed files, which outlive a question. */
const parsed = new Map<string, { stamp: string; file: TS.SourceFile | undefined }>();

/** Only the project's aliases are taken over: its own strictness and libraries don't change which names a package has. */
function optionsFor(ts: typeof TS, config: string | undefined): TS.CompilerOptions {
  const host = { ...ts.sys, readDirectory: () => [], onUnRecoverableConfigFileDiagnostic: () => undefined };
  const own = config === undefined ? {} : ts.getParsedCommandLineOfConfigFile(config, {}, host)?.options;
  const { paths, pathsBasePath, baseUrl, customConditions } = own ?? {};
  return {
    ...{ paths, pathsBasePath, baseUrl, customConditions },
    ...{
      allowJs: true,
      strict: true,
      esModuleInterop: true,
      noEmit: true,
      types: [],
      lib: ['lib.esnext.d.ts'],
    },
    target: ts.ScriptTarget.ESNext,
    module: ts.ModuleKind.Preserve,
    moduleResolution: ts.ModuleResolutionKind.Bundler,
    moduleDetection: ts.ModuleDetectionKind.Force,
    jsx: ts.JsxEmit.Preserve,
  };
}

/** The project's files that are near enough to be loaded, and the packages' declaration files that those lead to. */
function reachedFrom(
  ts: typeof TS,
  roots: Map<string, string[]>,
  options: TS.CompilerOptions,
): { nearby: Set<string>; declarations: Set<string> } {
  const steps = new Map([...roots.keys()].map((file) => [file, 0]));
  const declarations = new Set<string>();
  const cache = ts.createModuleResolutionCache('', (file) => file, options);
  for (const [file, step] of steps) {
    const specifiers = roots.get(file) ?? specifiersIn(ts.sys.readFile(file) ?? '');
    for (const specifier of specifiers) {
      const target = ts.resolveModuleName(specifier, file, options, ts.sys, cache).resolvedModule
        ?.resolvedFileName;
      if (!target || steps.has(target)) continue;
      if (target.includes('/node_modules/')) {
        if (/\.[cm]?ts$/.test(target)) declarations.add(target);
      } else if (step < MOST_STEPS && steps.size < roots.size + MOST_OWN_FILES) steps.set(target, step + 1);
    }
  }
  return { nearby: new Set(steps.keys()), declarations };
}

/**
 * A program of the files asked about, their neighbours, and the declarations of the packages that those need. Nothing
 * when they need none.
 */
export function programFor(ts: typeof TS, { compiler, config, files }: TypeQuestion): TS.Program | undefined {
  const texts = new Map(files.map(({ file, text }) => [toPosix(file), text]));
  const roots = new Map(
    files.map(({ file, text, lines }) => [
      toPosix(file),
      neededImports(ts, ts.createSourceFile(file, text, ts.ScriptTarget.ESNext, true), lines),
    ]),
  );
  const options = optionsFor(ts, config);
  const { nearby, declarations } = reachedFrom(ts, roots, options);
  if (declarations.size === 0) return undefined;

  const libraries = toPosix(path.dirname(compiler));
  const host = ts.createCompilerHost(options, true);
  const read = host.getSourceFile.bind(host);
  const cache = ts.createModuleResolutionCache('', (file) => file, options);
  host.resolveModuleNameLiterals = (literals, from, _project, _options, source) =>
    literals.map((literal) =>
      roots.get(from)?.includes(literal.text) === false
        ? { resolvedModule: undefined }
        : ts.resolveModuleName(
            literal.text,
            from,
            options,
            host,
            cache,
            undefined,
            ts.getModeForUsageLocation(source, literal, options),
          ),
    );
  host.jsDocParsingMode = ts.JSDocParsingMode.ParseForTypeInfo;
  host.getSourceFile = (file, version) => {
    const text = texts.get(file);
    if (text !== undefined) return ts.createSourceFile(file, text, version, true);
    const isNeeded = file.startsWith(libraries)
      ? !/lib\.(dom|webworker)/.test(file)
      : nearby.has(file) || file.includes('/node_modules/');
    if (!isNeeded) return undefined;
    const stats = statsOf(file);
    const stamp = `${compiler} ${stats?.ino} ${stats?.size} ${stats?.ctimeMs}`;
    if (parsed.get(file)?.stamp !== stamp) parsed.set(file, { stamp, file: read(file, version) });
    return parsed.get(file)?.file;
  };
  return ts.createProgram([...texts.keys()], options, host);
}
