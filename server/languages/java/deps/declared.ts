import { cached } from '../../../deps/project/project';
import type { Artifact } from '../formats/pom';
import { BUILD_SCRIPTS, fillerFor } from './gradle/build';
import { parseCatalog } from './gradle/catalog';
import { dependenciesIn, parseScript } from './gradle/script';
import { declarationsIn } from './maven/check';
import { modelAt } from './maven/model';

/** The artifacts that the build files over a folder name outright. */
export const artifactsOver = cached((project, folder: string): Artifact[] =>
  project
    .inAndAbove(folder, 'pom.xml', ...BUILD_SCRIPTS, 'gradle/libs.versions.toml')
    .flatMap((file): Artifact[] => {
      if (file.endsWith('.toml')) return project.parsed(file, parseCatalog)?.libraries ?? [];
      if (file.endsWith('.xml')) {
        const model = modelAt(project, file);
        return declarationsIn(model.lineage[0]?.pom, model, 0);
      }
      const script = project.parsed(file, parseScript);
      return script ? dependenciesIn(script, fillerFor(project, file, script)) : [];
    }),
);
