import path from 'node:path';
import { foldersAbove } from '../../../../platform/paths';
import { cached, type Project } from '../../../../deps/project/project';

/** A Python installation, found by reading files. No interpreter is run, since it would run `.pth` files. */
export interface Environment {
  /** Absolute. */
  folder: string;
  /** The folders that it imports packages from. */
  sites: string[];
  /** Such as `3.12`. */
  release?: string;
}

const isEnvironment = (project: Project, folder: string): boolean =>
  project.isFile(path.join(folder, 'pyvenv.cfg')) || project.isFolder(path.join(folder, 'conda-meta'));

/** `lib/python3.12/site-packages`, with Debian's and Windows's forms of it. */
function sitesUnder(project: Project, prefix: string): string[] {
  const libraries = ['lib', 'lib64', 'local/lib'].flatMap((lib) =>
    project
      .list(path.join(prefix, lib))
      .filter((name) => /^(python|pypy)\d/.test(name))
      .map((name) => path.join(prefix, lib, name)),
  );
  return [...libraries, path.join(prefix, 'Lib')]
    .flatMap((library) => ['site-packages', 'dist-packages'].map((name) => path.join(library, name)))
    .filter((site) => project.isFolder(site));
}

const environmentAt = cached((project, folder: string): Environment => {
  const settings = project.read(path.join(folder, 'pyvenv.cfg')) ?? '';
  const base =
    /^include-system-site-packages\s*=\s*true/im.test(settings) && /^home\s*=\s*(.*\S)/m.exec(settings)?.[1];
  const sites = [folder, ...(base ? [path.dirname(base), base] : [])].flatMap((prefix) =>
    sitesUnder(project, prefix),
  );
  return { folder, sites, release: /^version(?:_info)?\s*=\s*(\d+\.\d+)/m.exec(settings)?.[1] };
});

const environmentIn = cached((project, folder: string): string | undefined => {
  const names = project.list(folder).filter((name) => /env|conda/i.test(name));
  return ['.venv', 'venv', ...names, '.pixi/envs/default']
    .map((name) => path.join(project.absolute(folder), name))
    .find((candidate) => isEnvironment(project, candidate));
});

/** The project's own environment for code in `folder`: the nearest one, else the activated one. */
export const environmentOf = cached((project, folder: string): Environment | undefined => {
  const { UV_PROJECT_ENVIRONMENT, VIRTUAL_ENV, CONDA_PREFIX, CONDA_DEFAULT_ENV } = project.env;
  const near = foldersAbove(path.posix.join(folder, '_')).map((above) => environmentIn(project, above));
  const found = [
    UV_PROJECT_ENVIRONMENT,
    ...near,
    VIRTUAL_ENV,
    CONDA_DEFAULT_ENV === 'base' ? undefined : CONDA_PREFIX,
  ]
    .flatMap((candidate) => (candidate ? [project.absolute(candidate)] : []))
    .find((candidate) => isEnvironment(project, candidate));
  return found === undefined ? undefined : environmentAt(project, found);
});

function prefixOfInterpreter(project: Project): string | undefined {
  const program = project.program('python3') ?? project.program('python');
  if (!program) return undefined;
  const above = path.dirname(path.dirname(program));
  if (isEnvironment(project, above)) return above;
  if (path.basename(path.dirname(program)) === 'shims') {
    const chosen =
      project.env.PYENV_VERSION ??
      project.read('.python-version') ??
      project.read(path.join(above, 'version'));
    return path.join(above, 'versions', /[\w.-]+/.exec(chosen ?? '')?.[0] ?? '');
  }
  const folder = path.dirname(project.disk.realPath(program) ?? program);
  return path.basename(folder) === 'bin' ? path.dirname(folder) : folder;
}

/** What `python` on the PATH imports from, which may or may not be what the project runs on. */
export const machineEnvironment = cached((project): Environment => {
  const folder = prefixOfInterpreter(project) ?? '';
  const prefixes = [...(folder ? [folder] : []), path.join(project.home, '.local')];
  return { folder, sites: prefixes.flatMap((prefix) => sitesUnder(project, prefix)) };
});

/** The path of a program that is installed in the environment. */
export function programIn(
  project: Project,
  environment: Environment | undefined,
  name: string,
): string | undefined {
  return [`bin/${name}`, `Scripts/${name}.exe`, `${name}.exe`]
    .flatMap((file) => (environment ? path.join(environment.folder, file) : []))
    .find((file) => project.isFile(file));
}
