import type { Range } from '../../formats/positions';
import { messageOf } from '../../platform/errors';
import { log } from '../../platform/log';
import type { Finding } from '../../protocol/findings';
import type { DeepCheck, DeepSource } from '../ecosystem';
import type { Project } from '../project/project';
import type { Problem } from '../reference';
import { report } from '../judge/judge';
import { newLines } from './scope';

export function isWithin(lines: Range[], offset: number): boolean {
  return lines.some(({ start, end }) => start <= offset && offset < end);
}

type Found = [DeepSource, Problem];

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
  sources: DeepSource[],
  run: (sources: DeepSource[]) => Promise<Found[]>,
): Promise<Found[]> {
  const found = sources.length > 0 ? await run(sources) : [];
  const earlier = sources.flatMap((source) => beforeChange(source, found));
  if (earlier.every(({ lines }) => lines.length === 0)) return found;
  const keyOf = ([{ file }, { message }]: Found): string => `${file} ${message}`;
  const old = (await run(earlier)).map(keyOf);
  // Each old finding accounts for one present finding, so a second use of a missing name is still new.
  return found.filter((one) => {
    const at = old.indexOf(keyOf(one));
    if (at >= 0) old.splice(at, 1);
    return at < 0;
  });
}

/** What the wanted checks find in each source. A check that fails or is aborted gives what it had found until then. */
export async function deepFindings(
  project: Project,
  sources: DeepSource[],
  isWanted: (check: DeepCheck) => boolean,
  signal?: AbortSignal,
): Promise<Finding[]> {
  const run = async (check: DeepCheck, some: DeepSource[]): Promise<Found[]> => {
    const found: Found[] = [];
    try {
      for await (const [source, problem] of (await check.load()).lookDeep(some, project, signal))
        if (isWithin(source.lines, problem.start)) found.push([source, problem]);
    } catch (error) {
      log('deps', `The deep look at ${some[0]?.file} ended early: ${messageOf(error)}`);
    }
    return found;
  };
  const looks = project.ecosystems.flatMap((ecosystem) =>
    (ecosystem.deep ?? []).filter(isWanted).map(async (check) => {
      const own = sources.filter(({ file }) => check.files.test(file));
      const found = await newFindings(own, (some) => run(check, some));
      const reports = found.map(([{ file, text }, reference]) =>
        report(project, file, text, [{ ecosystem, reference, isSnippet: false }]),
      );
      return (await Promise.all(reports)).flat();
    }),
  );
  return (await Promise.all(looks)).flat();
}
