import type { Range } from '../../formats/positions';
import { messageOf } from '../../platform/errors';
import { log } from '../../platform/log';
import type { Mention } from '../collect';
import type { DeepSource, Ecosystem } from '../ecosystem';
import type { Project } from '../project/project';

export function isWithin(lines: Range[], offset: number): boolean {
  return lines.some(({ start, end }) => start <= offset && offset < end);
}

async function askOne(
  ecosystem: Ecosystem,
  sources: DeepSource[],
  project: Project,
  into: Map<DeepSource, Mention[]>,
  signal?: AbortSignal,
): Promise<void> {
  try {
    for await (const [source, reference] of (await ecosystem.deep?.load())?.lookDeep(
      sources,
      project,
      signal,
    ) ?? [])
      if (isWithin(source.lines, reference.start))
        into.get(source)?.push({ ecosystem, reference, isSnippet: false });
  } catch (error) {
    log('deps', `The deep look at ${ecosystem.title} code failed: ${messageOf(error)}`);
  }
}

/** What the deep look finds in each source. Once the signal aborts, it gives what it has. */
export async function deepMentions(
  project: Project,
  sources: DeepSource[],
  signal?: AbortSignal,
): Promise<Map<DeepSource, Mention[]>> {
  const found = new Map(sources.map((source) => [source, [] as Mention[]]));
  await Promise.all(
    project.ecosystems.map(async (ecosystem) => {
      const own = sources.filter(({ file }) => ecosystem.deep?.files.test(file));
      if (own.length > 0) await askOne(ecosystem, own, project, found, signal);
    }),
  );
  return found;
}
