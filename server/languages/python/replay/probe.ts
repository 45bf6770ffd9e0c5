import { copyFileSync, existsSync, mkdirSync, realpathSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { SYSTEM } from '../../../platform/system';
import { namesIn, readText } from '../../../platform/files';
import { assetPath, relativeInside, toPosix } from '../../../platform/paths';
import { findProgram, prependToPath } from '../../../platform/programs';
import { writeShim } from '../../../platform/shims';
import { keptPartOf } from '../../../shell/probe-variables';
import { quote } from '../../../shell/words';
import type { RunSetup } from '../../../lab/runners/runner';
import { testFolderOf } from '../../../change/sides';
import { normalise } from '../formats/names';
import { environmentsIn, NATIVE_SOURCE, projectFolders } from './layout';

const LAUNCHERS = ['python', 'python3', 'pytest', 'py.test', 'coverage', 'pip', 'pip3'];

const SITECUSTOMIZE = `import sys

if sys.version_info >= (3, 6):
    import probative_start

    probative_start.run_shadowed_sitecustomize()
`;

/** The folders from which the project's top-level packages and modules are imported. */
function sourceFolders({ files }: RunSetup, projects: string[]): string[] {
  const packages = [...files.keys()]
    .filter((file) => file.endsWith('/__init__.py') && !testFolderOf(file))
    .map((file) => path.posix.dirname(path.posix.dirname(file)))
    .filter((parent) => !files.has(`${parent}/__init__.py`));
  return [
    ...new Set([...projects.flatMap((folder) => [path.posix.join(folder, 'src'), folder]), ...packages]),
  ];
}

function distributionNames({ root }: RunSetup, projects: string[]): string[] {
  return projects.flatMap((folder) =>
    ['pyproject.toml', 'setup.cfg', 'setup.py'].flatMap((manifest) => {
      const text = readText(path.join(root, folder, manifest)) ?? '';
      const name =
        /(?:^\[(?:project|tool\.poetry|metadata)\]|\bsetup\()[^]*?(?<![{,] )\bname\s*=\s*["']?([\w.-]+)/m.exec(
          text,
        )?.[1];
      return name ? normalise(name) : [];
    }),
  );
}

/** As a module, since tox and its like pass few variables on. JSON's strings, lists and numbers are Python too. */
function settingsModule(run: RunSetup, projects: string[]): string {
  const settings = {
    PROJECT: run.projectRoot,
    PROJECT_VIEW: run.projectView,
    SANDBOX: run.root,
    SOURCE_FOLDERS: sourceFolders(run, projects),
    DISTRIBUTIONS: distributionNames(run, projects),
    STARTED_AT: run.startedAt / 1000,
  };
  return Object.entries(settings)
    .map(([name, value]) => `${name} = ${JSON.stringify(value)}\n`)
    .join('');
}

/** In the sandbox's copy of an environment, a .pth file starts the probe whatever becomes of PYTHONPATH. */
function hookEnvironments({ root }: RunSetup, projects: string[], probes: string): void {
  const folder = JSON.stringify(probes);
  const line = `import os, sys; sys.version_info >= (3, 6) and os.path.isdir(${folder}) and (${folder} in sys.path or sys.path.append(${folder}), __import__("probative_start"))\n`;
  for (const environment of projects.flatMap((project) => environmentsIn(path.join(root, project)))) {
    const libraries = ['Lib', ...namesIn(path.join(environment, 'lib')).map((name) => `lib/${name}`)];
    for (const site of libraries.map((library) => path.join(environment, library, 'site-packages'))) {
      // An environment that is linked in is the user's own.
      if (
        existsSync(site) &&
        relativeInside(realpathSync.native(root), realpathSync.native(site)) !== undefined
      )
        writeFileSync(path.join(site, 'zz-probative.pth'), line);
    }
  }
}

/** A Makefile or a script may set PYTHONPATH anew. These stand first on PATH, and put the probe back. */
function writeLaunchers({ env }: RunSetup, probes: string): void {
  const folder = path.join(probes, 'bin');
  const script = `own=${quote(toPosix(folder))} probes=${quote(probes)}
case $PATH in *"$own":*) PATH=\${PATH%%"$own":*}\${PATH#*"$own":} ;; esac
case $PYTHONPATH in "$probes"*) ;; *) export PYTHONPATH="$probes\${PYTHONPATH:+:$PYTHONPATH}" ;; esac
exec "\${0##*/}" "$@"`;
  for (const name of LAUNCHERS.filter((each) => findProgram(each, env)))
    writeShim(path.join(folder, name), script);
  prependToPath(env, folder);
}

/** Makes every Python process of the run load probes/probative_start.py. */
export function installProbe(run: RunSetup): void {
  const probes = path.join(run.scratch, 'python');
  const projects = projectFolders(run.files.keys());
  mkdirSync(probes, { recursive: true });
  for (const name of namesIn(assetPath('probes')).filter((each) => /^probative_\w+\.py$/.test(each)))
    copyFileSync(assetPath('probes', name), path.join(probes, name));
  writeFileSync(path.join(probes, 'sitecustomize.py'), SITECUSTOMIZE);
  writeFileSync(path.join(probes, 'probative_settings.py'), settingsModule(run, projects));
  run.env.PYTHONPATH = [probes, run.env.PYTHONPATH].filter(Boolean).join(path.delimiter);
  run.env[keptPartOf('PYTHONPATH')] = path.delimiter + probes;
  hookEnvironments(run, projects, probes);
  if (SYSTEM.hasFileModes) writeLaunchers(run, probes);
}

export function leaks({ scratch, projectRoot, files }: RunSetup): string[] {
  const read = readText(path.join(scratch, 'python-leaks'))?.split('\n').filter(Boolean) ?? [];
  // A compiled module of an installed copy was built from the user's sources, and can't be led to the sandbox's.
  const compiled = existsSync(path.join(scratch, 'python-compiled'))
    ? [...files.keys()].filter((file) => NATIVE_SOURCE.test(file))
    : [];
  return [...read, ...compiled.map((file) => path.join(projectRoot, file))];
}

/** The folders on the import path of the run's Python processes, as they started. */
export function installations({ scratch, root, projectRoot }: RunSetup): string[] {
  const folders = new Set(readText(path.join(scratch, 'python-paths'))?.split('\n').filter(Boolean));
  // The standard library holds site-packages, which is listed by itself.
  return [...folders].filter(
    (folder) =>
      !/[\\/](python[\d.]+t?|Lib)$/.test(folder) &&
      [scratch, root, projectRoot].every((own) => relativeInside(own, folder) === undefined),
  );
}
