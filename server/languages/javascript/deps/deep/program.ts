import path from 'node:path';
import type * as TS from 'typescript';
import { statsOf } from '../../../../platform/files';
import { toPosix } from '../../../../platform/paths';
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

function nearbyFiles(ts: typeof TS, texts: Map<string, string>, options: TS.CompilerOptions): Set<string> {
  const steps = new Map([...texts.keys()].map((file) => [file, 0]));
  for (const [file, step] of steps) {
    if (step === MOST_STEPS) break;
    const { importedFiles } = ts.preProcessFile(texts.get(file) ?? ts.sys.readFile(file) ?? '', true, true);
    for (const { fileName } of importedFiles) {
      const target = ts.resolveModuleName(fileName, file, options, ts.sys).resolvedModule?.resolvedFileName;
      const isNew = target && !target.includes('/node_modules/') && !steps.has(target);
      if (isNew && steps.size < texts.size + MOST_OWN_FILES) steps.set(target, step + 1);
    }
  }
  return new Set(steps.keys());
}

/** A program of the files asked about, their neighbours, and the declarations of the packages that those import. */
export function programFor(ts: typeof TS, { compiler, config, files }: TypeQuestion): TS.Program {
  const texts = new Map(files.map(({ file, text }) => [toPosix(file), text]));
  const options = optionsFor(ts, config);
  const nearby = nearbyFiles(ts, texts, options);
  const libraries = toPosix(path.dirname(compiler));
  const host = ts.createCompilerHost(options, true);
  const read = host.getSourceFile.bind(host);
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
