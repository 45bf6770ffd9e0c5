import { existsSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { readText } from '../../../platform/files';
import { relativeInside } from '../../../platform/paths';
import type { RunSetup } from '../../../lab/runners/runner';
import { pathForSandbox, repointManifest, withPaths } from '../../../lab/compiled/paths';
import { localPathsIn } from '../formats/go-mod';

function workspaceAbove(folder: string): string | undefined {
  const parent = path.dirname(folder);
  const file = path.join(parent, 'go.work');
  if (parent === folder) return undefined;
  return existsSync(file) ? file : workspaceAbove(parent);
}

/** A go.work outside the project names the user's copy of it. The run gets one that names the sandbox. */
function borrowOuterWorkspace(run: RunSetup): void {
  const { env, root, projectRoot, scratch } = run;
  const file =
    env.GOWORK || (existsSync(path.join(root, 'go.work')) ? undefined : workspaceAbove(projectRoot));
  const text =
    file && file !== 'off' && relativeInside(root, file) === undefined ? readText(file) : undefined;
  if (!file || text === undefined) return;
  env.GOWORK = path.join(scratch, 'go.work');
  const repoint = (named: string): string => pathForSandbox(named, path.dirname(file), run);
  writeFileSync(env.GOWORK, withPaths(text, localPathsIn(text), repoint));
  writeFileSync(`${env.GOWORK}.sum`, readText(`${file}.sum`) ?? '');
}

/** Leads every local module to its sandbox copy, or to its real place if it lies outside the project. */
export function repointModules(run: RunSetup): void {
  const manifests = [...run.files.keys()].filter(
    (file) => /(^|\/)go\.(mod|work)$/.test(file) && !file.includes('testdata/'),
  );
  for (const file of new Set([...manifests, 'go.work'])) repointManifest(file, localPathsIn, run);
  borrowOuterWorkspace(run);
}
