import type { SourceText } from '../../../deps/ecosystem';
import { readToml } from '../../../formats/toml';
import { folderOf, type Project } from '../../../deps/project/project';
import { unreadableManifest, type Named } from '../../../deps/reference';
import { checkFlagSettings, checkFlagVariables } from './flags';
import { checkManifest } from './manifest/check';
import { checkCode } from './resolve/code';

export { checkCommand } from './commands';

export function check(source: SourceText, project: Project): Named[] | Promise<Named[]> {
  const { file, text } = source;
  if (file.endsWith('.rs')) return checkCode(source, project);
  if (file.endsWith('Cargo.toml')) return checkManifest(source, project);
  if (!/\.cargo\/config(\.toml)?$/.test(file)) return checkFlagVariables(project, folderOf(file), text);
  const { root, fault } = readToml(text);
  return fault ? [unreadableManifest(file, fault)] : checkFlagSettings(project, folderOf(file), text, root);
}
