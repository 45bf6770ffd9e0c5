import type { SourceText } from '../../../../deps/ecosystem';
import { cached, folderOf, type Project } from '../../../../deps/project/project';
import { resolved, type Reference } from '../../../../deps/reference';
import type { TextRange } from '../../../../formats/positions';
import { jdkTable } from './jdk';
import { resolveName, type FullName } from './names';
import { scanSource, type JavaImport, type JavaSource } from './scan';

const JVM_SOURCE = /\.(java|kt|scala|groovy|proto|g4|jj|aidl)$/;
/** The classes of java.lang that hardly any project hides with one of its own. */
const IMPLICIT = /^(String|Math|StrictMath|Integer|Long|Double|Boolean|Character|System|Thread)$/;

/** Every way to read the end of a source folder as a package, since source roots go by many names. */
const ownPackages = cached((project): Set<string> => {
  const folders = new Set(project.files.filter((file) => JVM_SOURCE.test(file)).map(folderOf));
  const tails = [...folders].flatMap((folder) =>
    folder.split('/').map((_, from, parts) => parts.slice(from).join('.')),
  );
  // In `src/main/java/util`, `java` is the root and no part of a package.
  return new Set(tails.filter((tail) => !/^java(\.|$)/.test(tail) || folders.has(tail.replaceAll('.', '/'))));
});

/** The package ends before the first capital. Where there is none, the class is taken to be the last part. */
function fullName({ parts, isStatic, isWildcard }: JavaImport): FullName {
  const capital = parts.findIndex(
    ({ text }, at) => /^[\p{Lu}_$]/u.test(text) && !isCapitalPackage(parts, at),
  );
  const tail = Number(isStatic) + Number(!isWildcard);
  const cut = capital < 0 ? Math.max(parts.length - tail, 0) : capital;
  const range = { start: parts[0]?.start ?? 0, end: parts[Math.min(cut, parts.length - 1)]?.end ?? 0 };
  return { packageName: joined(parts.slice(0, cut)), path: parts.slice(cut), range };
}

const joined = (parts: TextRange[]): string => parts.map(({ text }) => text).join('.');

/** As in `org.omg.CORBA`. */
function isCapitalPackage(parts: TextRange[], at: number): boolean {
  return jdkTable().packages.has(joined(parts.slice(0, at + 1)));
}

/** The full names of what the code selects from classes, where the imports leave no doubt about the class. */
function namesInCode(project: Project, { imports, dotted, declared }: JavaSource): FullName[] {
  const imported = new Map(
    imports.filter(({ isWildcard }) => !isWildcard).map((one) => [one.parts.at(-1)?.text, one]),
  );
  const wildcards = imports
    .filter(({ isWildcard, isStatic }) => isWildcard && !isStatic)
    .map(({ parts }) => joined(parts));
  return dotted.flatMap((parts) => {
    const [first, ...rest] = parts;
    if (!first || declared.has(first.text)) return [];
    if (/^[a-z]/.test(first.text)) return [fullName({ parts, isStatic: false, isWildcard: false })];
    const explicit = imported.get(first.text);
    if (explicit) {
      const full = fullName(explicit);
      // A nested class's name, such as `Kind` or `Builder`, is often hidden by an inherited one.
      return explicit.isStatic || full.path.length > 1 ? [] : [{ ...full, path: [...full.path, ...rest] }];
    }
    const namesakes = ['java', 'kt', 'scala', 'groovy'].flatMap((ending) =>
      project.filesNamed(`${first.text}.${ending}`),
    );
    if (namesakes.length > 0) return [];
    const packageName = IMPLICIT.test(first.text)
      ? 'java.lang'
      : wildcards.find((name) => jdkTable().packages.get(name)?.has(first.text));
    return packageName ? [{ packageName, path: parts, range: first }] : [];
  });
}

export function checkSource({ file, text }: SourceText, project: Project): Reference[] {
  const source = scanSource(text);
  const site = { project, folder: folderOf(file) };
  const isOwn = ({ packageName }: FullName): boolean =>
    packageName === source.packageName || ownPackages(project).has(packageName);

  const references = source.imports.map(fullName).flatMap((full) => {
    if (full.packageName === '') return [];
    return isOwn(full)
      ? [resolved(full.range, full.packageName, "One of the project's own packages.")]
      : (resolveName(site, full) ?? []);
  });
  // What is wrong with an import is reported there, and not again at each use.
  const reported = new Set(references.map(({ start }) => start));
  const inCode = namesInCode(project, source)
    .filter((full) => !isOwn(full))
    .flatMap((full) => resolveName(site, full) ?? [])
    .filter((found) => found.type === 'problem' && !reported.has(found.start));
  return [...references, ...inCode];
}
