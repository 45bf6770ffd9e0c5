import { itemsAt, stringAt } from '../../../formats/tree';
import { readYaml } from '../../../formats/yaml';
import { emptyManifest, type PythonManifest } from './model';
import { FROM_CONDA } from './requirement';
import { addLine } from './requirements-file';

/** A conda environment. Only its `pip` list comes from an index; its other packages still supply imports. */
export function readCondaEnvironment(text: string): PythonManifest {
  const manifest = emptyManifest();
  const { root, fault } = readYaml(text);
  // Other tools have files of this name, so a broken one is not ours to report.
  for (const item of fault ? [] : itemsAt(root, 'dependencies')) {
    const name = /^(?:.*::)?([\w.-]+)/.exec(stringAt(item) ?? '')?.[1];
    if (name && name !== 'python')
      manifest.requirements.push({
        name,
        start: item.start,
        end: item.end,
        origin: FROM_CONDA,
      });
    for (const entry of itemsAt(item, 'pip')) addLine(manifest, stringAt(entry) ?? '', entry.start);
  }
  return manifest;
}
