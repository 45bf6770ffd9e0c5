import { globMatcher } from '../project/config';
import { mentionsInFile } from './collect';
import type { Project } from './project/project';
import type { Answer } from './registry/question';

const MOST_FILES = 30;

/** What one ecosystem's registries said of a package that the project declares. */
export interface RegistryProbe {
  title: string;
  name: string;
  answers: Answer[];
}

/** Shows whether the registries can be reached, with one of the project's own names for each ecosystem. */
export async function probeRegistries(project: Project, files: string[]): Promise<RegistryProbe[]> {
  const isManifest = globMatcher(project.ecosystems.flatMap(({ watches }) => watches));
  const nearestFirst = files
    .filter((file) => isManifest(file))
    .sort((a, b) => a.split('/').length - b.split('/').length);
  const probes = new Map<string, Promise<RegistryProbe>>();
  for (const file of nearestFirst.slice(0, MOST_FILES)) {
    for (const { ecosystem, reference } of await mentionsInFile(project, file, project.read(file) ?? '')) {
      if (reference.type !== 'package' || reference.role !== 'declaration' || probes.has(ecosystem.id))
        continue;
      const about = { title: ecosystem.title, name: reference.name };
      probes.set(
        ecosystem.id,
        reference.lookUp(project.registries.askAfresh).then((answers) => ({ ...about, answers })),
      );
    }
  }
  return Promise.all(probes.values());
}
