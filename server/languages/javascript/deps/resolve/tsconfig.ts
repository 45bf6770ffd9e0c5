import path from 'node:path';
import { foldersAbove } from '../../../../platform/paths';
import { readJson } from '../../../../formats/json';
import { entriesAt, itemsAt, nodeAt, stringAt } from '../../../../formats/tree';
import { cached, folderOf, type Project } from '../../../../deps/project/project';
import { installedPackage } from '../installed/packages';
import { ownPackages } from '../manifest/manifests';
import { splitSpecifier } from '../names';

interface CompilerSettings {
  /** The keys of `paths`, such as `@app/*`, with the absolute paths that each stands for. */
  patterns: { pattern: string; file: string; targets: string[] }[];
  /** `rootDirs` lets a relative import find a file in another folder. */
  hasMergedRoots?: boolean;
  /** Absolute folders under which a bare specifier may be a file. */
  roots: string[];
  /** The compiler ignores `exports`, and so lets types be imported from any file of a package. */
  ignoresExports: boolean;
}

const CONFIG_NAME = /^[tj]sconfig.*\.json$/;

function extendedFile(project: Project, from: string, target: string): string | undefined {
  const { name = '', subpath = '' } = splitSpecifier(target) ?? {};
  const member = ownPackages(project).members.get(name);
  const home = member
    ? project.absolute(folderOf(member))
    : name && installedPackage(project, path.dirname(from), name)?.folder;
  const base = home ? path.join(home, subpath) : path.resolve(project.absolute(from), '..', target);
  return [base, `${base}.json`, path.join(base, 'tsconfig.json')].find((file) => project.isFile(file));
}

/**
 * What every tsconfig and jsconfig over a folder says, with all that they extend or refer to. Only the build
 * knows which of them governs a file, so all count.
 */
export const compilerSettings = cached((project, folder: string): CompilerSettings => {
  const files = new Set(
    foldersAbove(path.posix.join(folder, '_')).flatMap((above) =>
      project
        .list(above)
        .filter((name) => CONFIG_NAME.test(name))
        .map((name) => path.posix.join(above, name)),
    ),
  );
  const settings: CompilerSettings = { patterns: [], roots: [], ignoresExports: files.size > 0 };
  for (const file of files) {
    const root = project.parsed(file, readJson)?.root;
    const options = nodeAt(root, 'compilerOptions');
    const baseUrl = stringAt(options, 'baseUrl');
    const base = path.resolve(project.absolute(file), '..', baseUrl ?? '');
    if (baseUrl !== undefined) settings.roots.push(base);
    for (const { key, node } of entriesAt(options, 'paths')) {
      // `baseUrl` may come from a file that this one extends, or that extends it.
      const targets = itemsAt(node).flatMap((item) =>
        [base, ...settings.roots].map((from) => path.resolve(from, stringAt(item) ?? '')),
      );
      // A catch-all stands only for the files that are there.
      if (key !== '*') settings.patterns.push({ pattern: key, file: path.basename(file), targets });
      else
        settings.roots.push(
          ...itemsAt(node).map((item) => path.resolve(base, (stringAt(item) ?? '').replace(/\*.*/, ''))),
        );
    }
    // Frameworks list one more root for the types that they generate, whose names tell them apart.
    settings.hasMergedRoots ||=
      itemsAt(options, 'rootDirs').filter((item) => !/types\/?$/.test(stringAt(item) ?? '')).length > 1;
    const resolution = stringAt(options, 'moduleResolution') ?? stringAt(options, 'module') ?? '';
    if (/^(node1\d|node2\d|nodenext|bundler|preserve)$/i.test(resolution) && resolution !== 'node10')
      settings.ignoresExports = false;
    const parents = [
      nodeAt(root, 'extends'),
      ...itemsAt(root, 'extends'),
      ...itemsAt(root, 'references').map((item) => nodeAt(item, 'path')),
    ];
    for (const target of parents.map((node) => stringAt(node))) {
      const parent = target && extendedFile(project, file, target);
      if (parent) files.add(parent);
    }
  }
  return settings;
});
