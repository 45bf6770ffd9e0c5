import { cached } from '../../../../deps/project/project';
import { HOST, isVeryPopular, providersOf } from '../well-known';
import { readImportedNames, type PythonFileContext } from './declarations';
import { isOwnModule } from './own-code';

/** Files by which a host program knows a plug-in: Odoo, Blender, Kodi, Sublime Text and MicroPython. */
const PLUGIN_MANIFESTS = [
  '__manifest__.py',
  'blender_manifest.toml',
  'addon.xml',
  '.sublime-dependency',
  'boot.py',
];
/** What a host reads from a plug-in's entry or settings: ComfyUI, Blender and QGIS. */
const PLUGIN_ENTRY = /\bNODE_CLASS_MAPPINGS\b|^\[tool\.comfy\]|^bl_info\b|^def classFactory\(/m;
/** Listed with the hosts' modules, but no sign of one. */
const EVERYWHERE = /^(_|(site|user)customize$)/;

function isOnlyHosted(module: string): boolean {
  const providers = providersOf(module);
  return (
    !EVERYWHERE.test(module) &&
    providers.includes(HOST) &&
    !providers.some((one) => one !== HOST && isVeryPopular(one))
  );
}

/** The packages that a ROS manifest over the folder depends on. */
export const rosDependencies = cached((project, folder: string): Set<string> => {
  const texts = project.inAndAbove(folder, 'package.xml').map((file) => project.read(file) ?? '');
  return new Set(texts.flatMap((text) => text.match(/(?<=<(\w+_)?depend\b[^>]*>\s*)[\w-]+/g) ?? []));
});

/** A sentence on what shows the code to run inside another program, which has modules of its own. */
export function hostSign(site: PythonFileContext): string | undefined {
  const { project, folder, code } = site;
  // ROS makes a package declare all that it takes, so there an unknown name stays an error.
  if (project.inAndAbove(folder, 'package.xml').length > 0) return undefined;
  const hosted = readImportedNames(code).find((name) => isOnlyHosted(name) && !isOwnModule(site, name));
  if (hosted) return `It may come from the program or the board that supplies "${hosted}".`;
  const sign =
    project.inAndAbove(folder, ...PLUGIN_MANIFESTS)[0] ??
    project
      .inAndAbove(folder, '__init__.py', 'pyproject.toml')
      .find((file) => PLUGIN_ENTRY.test(project.read(file) ?? ''));
  return sign ? `It may come from the program that loads this plug-in (see ${sign}).` : undefined;
}
