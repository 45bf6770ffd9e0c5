import type { SourceText } from '../../../../deps/ecosystem';
import { folderOf, type Project } from '../../../../deps/project/project';
import { problem, unreadableManifest, type Named } from '../../../../deps/reference';
import { normalise } from '../../formats/names';
import { installationOf, type Installation } from '../registry/indexes';
import { requirementUse } from '../requirement-use';
import { allManifests } from './manifests';
import type { PythonManifest } from '../../formats/model';

/** How a manifest's requirements would be installed. A code block can name any host, so its own are not asked. */
export function installationFor(
  project: Project,
  { file, isSnippet }: SourceText,
  manifest: PythonManifest,
): Installation {
  const home = allManifests(project).get(file)?.home ?? folderOf(file);
  if (!isSnippet) return installationOf(project, { file, home, manifest });
  const around = installationOf(project, { file: '', home, manifest: { ...manifest, indexes: [] } });
  const own = manifest.indexes.map((index) => ({
    ...index,
    closed: 'the code block chooses an index of its own',
  }));
  return { ...around, chosen: [...own, ...around.chosen] };
}

export function checkManifest(project: Project, source: SourceText, manifest: PythonManifest): Named[] {
  const { fault, badEntry, requirements, sources, name: ownName = '' } = manifest;
  if (fault) return [unreadableManifest(source.file, fault)];
  const installation = installationFor(project, source, manifest);
  const uses = requirements
    .filter(({ name }) => normalise(name) !== normalise(ownName))
    .map((one) =>
      requirementUse(project, installation, { ...one, ...sources?.get(normalise(one.name)) }, 'declaration'),
    );
  if (!badEntry) return uses;
  const message = 'This is not a valid requirement, so it was not checked. One looks like "name>=1.2".';
  return [problem(badEntry, 'unreadable-manifest', source.file.replace(/.*\//, ''), message), ...uses];
}
