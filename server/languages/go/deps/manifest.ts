import type { SourceText } from '../../../deps/ecosystem';
import { folderOf, type Project } from '../../../deps/project/project';
import { problem, resolved, unreadableManifest, type Reference } from '../../../deps/reference';
import { buildAt, ownModules, type GoFileContext } from './build';
import { isFolderPath, parseModFile, type ModFile, type ModuleVersion } from '../formats/go-mod';
import { resolvePackage } from './packages';
import { hasHost, isImportPath } from './paths';
import { moduleUse } from './proxy';

function checkModule(site: GoFileContext, { path, version }: ModuleVersion): Reference[] {
  const { project, build, isSnippet } = site;
  const name = path.text;
  if (!isImportPath(name)) return [];
  if (build.dependencies.get(name)?.folder !== undefined || ownModules(project).has(name))
    return [resolved(path, name, "One of the project's own modules.")];
  const use = moduleUse(site, { ...path, name, role: 'declaration', version });
  if (hasHost(name) || use.type === 'resolved') return [use];
  const message = `"${name}" can't be downloaded, since it doesn't begin with a host name, and nothing replaces it.`;
  return use.present || isSnippet ? [] : [problem(path, 'missing-package', name, message)];
}

function isReplaced(
  { build }: GoFileContext,
  { replaces }: ModFile,
  { path, version }: ModuleVersion,
): boolean {
  return (
    build.replacementOf(path.text, version?.text) !== undefined ||
    replaces.some(
      ({ old }) => old.path.text === path.text && (!old.version || old.version.text === version?.text),
    )
  );
}

export function checkManifest({ file, text, isSnippet }: SourceText, project: Project): Reference[] {
  const manifest = parseModFile(text);
  if (manifest.fault && !isSnippet) return [unreadableManifest(file, manifest.fault)];
  const site = { project, build: buildAt(project, folderOf(file)), isSnippet };
  const required = manifest.requires.flatMap((one) =>
    isReplaced(site, manifest, one)
      ? [resolved(one.path, one.path.text, 'Replaced, so its replacement is what counts.')]
      : checkModule(site, one),
  );
  const replacements = manifest.replaces.flatMap(({ next }) =>
    isFolderPath(next.path.text) ? [] : checkModule(site, next),
  );
  const tools = manifest.tools
    .filter((tool) => isImportPath(tool.text))
    .flatMap((tool) => resolvePackage(site, { ...tool, name: tool.text }) ?? []);
  return [...required, ...replacements, ...tools];
}
