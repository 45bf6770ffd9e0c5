import type { SourceText } from '../../../../deps/ecosystem';
import { folderOf, type Project } from '../../../../deps/project/project';
import { unreadableManifest, type Named } from '../../../../deps/reference';
import { crateUse, effectiveDependency } from '../crate-use';
import { checkFlagSettings } from '../flags';
import { patchedIn, readManifest } from '../../formats/cargo';

export function checkManifest({ file, text }: SourceText, project: Project): Named[] {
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
