import type { Range } from '../../formats/positions';
import { messageOf } from '../../platform/errors';
import { log } from '../../platform/log';
import type { Mention } from '../collect';
import type { DeepCheck, DeepSource } from '../ecosystem';
import type { Project } from '../project/project';
import type { Problem } from '../reference';
import { newLines } from './scope';

export function isWithin(lines: Range[], offset: number): boolean {
  return lines.some(({ start, end }) => start <= offset && offset < end);
}

type Found = [DeepSource, Problem];

/** A check that fails or is aborted gives what it had found until then. */
async function run(
  check: DeepCheck,
  sources: DeepSource[],
  project: Project,
  signal?: AbortSignal,
): Promise<Found[]> {
  const found: Found[] = [];
  try {
    for await (const [source, problem] of (await check.load()).lookDeep(sources, project, signal))
      if (isWithin(source.lines, problem.start)) found.push([source, problem]);
  } catch (error) {
    log('deps', `The deep look at ${sources[0]?.file} ended early: ${messageOf(error)}`);
  }
  return found;
}

/** The file as it was before the change, with the lines that the change replaced and that had one of its findings' names. */
function beforeChange(source: DeepSource, found: Found[]): DeepSource[] {
  const { file, text, earlier } = source;
  if (!earlier) return [];
  const names = found.flatMap(([one, { start, end }]) => (one === source ? text.slice(start, end) : []));
  const lines = newLines(earlier, text).filter(({ start, end }) =>
    names.some((name) => earlier.slice(start, end).includes(name)),
  );
  return [{ file, text: earlier, lines }];
}

/** Leaves out the findings that a line already had before it was edited. */
async function newFindings(
  check: DeepCheck,
  sources: DeepSource[],
  project: Project,
  signal?: AbortSignal,
): Promise<Found[]> {
  const found = await run(check, sources, project, signal);
  const earlier = sources.flatMap((source) => beforeChange(source, found));
  if (earlier.every(({ lines }) => lines.length === 0)) return found;
  const keyOf = ([{ file }, { message }]: Found): string => `${file} ${message}`;
  const old = (await run(check, earlier, project, signal)).map(keyOf);
  // Each old finding accounts for one present finding, so a second use of a missing name is still new.
  return found.filter((one) => {
    const at = old.indexOf(keyOf(one));
    if (at >= 0) old.splice(at, 1);
    return at < 0;
  });
}

/** What the wanted checks find in each source. Once the signal aborts, it gives what it has. */
export async function deepMentions(
  project: Project,
  sources: DeepSource[],
  isWanted: (check: DeepCheck) => boolean,
  signal?: AbortSignal,
): Promise<Map<DeepSource, Mention[]>> {
  const looks = project.ecosystems.flatMap((ecosystem) =>
    (ecosystem.deep ?? []).filter(isWanted).map(async (check) => {
      const own = sources.filter(({ file }) => check.files.test(file));
      return { ecosystem, found: own.length > 0 ? await newFindings(check, own, project, signal) : [] };
    }),
  );
  const mentions = new Map(sources.map((source) => [source, [] as Mention[]]));
  for (const { ecosystem, found } of await Promise.all(looks))
    for (const [source, reference] of found)
      mentions.get(source)?.push({ ecosystem, reference, isSnippet: false });
  return mentions;
}
