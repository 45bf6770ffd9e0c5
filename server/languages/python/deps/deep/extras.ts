import path from 'node:path';
import type { DeepSource } from '../../../../deps/ecosystem';
import { folderOf, type Project } from '../../../../deps/project/project';
import { lacking, type Problem } from '../../../../deps/reference';
import { wordsIn } from '../../../../formats/lines';
import { normalise } from '../../formats/names';
import { environmentOf } from '../installed/environment';
import { installedDistribution } from '../installed/site';
import { ownDistributions, readerOf } from '../manifest/manifests';
import { isCheckable, meets } from '../versions';

/** Extras that the installed release doesn't have. Installers only warn of those, and install nothing for them. */
export function checkExtras(project: Project, { file, text }: DeepSource): Problem[] {
  const environment = environmentOf(project, folderOf(file));
  return (readerOf(project, file)?.(text).requirements ?? []).flatMap(({ name, end, version, origin }) => {
    const listed = /^(?: *\[|["']? *= *\{[^}\n]*\bextras *= *\[)([^\]]*)\]/d.exec(text.slice(end, end + 500));
    const installed = listed && installedDistribution(project, environment, normalise(name));
    if (!installed || origin || ownDistributions(project).has(installed.name)) return [];
    const metadata = project.read(path.join(installed.metadata, 'METADATA'));
    if (!metadata || (version && !(isCheckable(version.text) && meets(installed.version, version.text))))
      return [];
    const known = [...metadata.matchAll(/^Provides-Extra: *(\S+)|\bextra *== *["']([^"']+)/gm)].map(
      ([, a, b]) => normalise(a ?? b ?? ''),
    );
    return wordsIn(listed[1] ?? '', end + (listed.indices?.[1]?.[0] ?? 0), /[\w.-]+/g)
      .filter((extra) => !known.includes(normalise(extra.text)))
      .map((extra) => {
        const message = `The installed ${name} ${installed.version} has no extra "${extra.text}".`;
        return lacking('missing-symbol', extra, message, known, { name: `${name}[${extra.text}]` });
      });
  });
}
