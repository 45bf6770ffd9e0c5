import type { SourceText } from '../../../deps/ecosystem';
import { readToml } from '../../../formats/toml';
import { folderOf, type Project } from '../../../deps/project/project';
import { unreadableManifest, type Named } from '../../../deps/reference';
import { patchedIn, readManifest } from '../formats/cargo';
import { checkFlagSettings, checkFlagVariables } from './flags';
import { checkCode } from './resolve/code';
import { crateUse, effectiveDependency } from './crate-use';

export { checkCommand } from './commands';

function checkManifest({ file, text }: SourceText, project: Project): Named[] {
  const manifest = readManifest(text);
  if (manifest.fault) return [unreadableManifest(file, manifest.fault)];
  const folder = folderOf(file);
  const patched = patchedIn(manifest.root);
  const uses = [...manifest.dependencies, ...manifest.shared].flatMap((typed) => {
    const dependency = effectiveDependency(project, { file, manifest }, typed);
    if (patched.includes(dependency.name)) return [];
    // An inherited entry's version and warnings belong to the workspace's manifest.
    const isRepeated = typed.isInherited && dependency.version !== undefined;
    return [crateUse(project, folder, dependency, isRepeated ? 'declared-import' : 'declaration')];
  });
  return [...uses, ...checkFlagSettings(project, folder, text, manifest.root)];
}

export function check(source: SourceText, project: Project): Named[] | Promise<Named[]> {
  const { file, text } = source;
  if (file.endsWith('.rs')) return checkCode(source, project);
  if (file.endsWith('Cargo.toml')) return checkManifest(source, project);
  if (!/\.cargo\/config(\.toml)?$/.test(file)) return checkFlagVariables(project, folderOf(file), text);
  const { root, fault } = readToml(text);
  return fault ? [unreadableManifest(file, fault)] : checkFlagSettings(project, folderOf(file), text, root);
}
