import type { Range } from '../../formats/positions';
import type { DeepSource } from '../ecosystem';
import { MAX_TEXT } from '../findings';
import { statOf } from '../project/disk';
import type { Project } from '../project/project';
import { readRegularText } from '../project/text';

/** More changed files than this are a project without history, or a generator's work, and no edit. */
const MOST_DEEP_FILES = 400;
/** For this few files, reading their committed text is quicker than asking git which have changed. */
const FEW_FILES = 20;

export interface DeepScope extends Pick<DeepSource, 'skipsOwnFiles'> {
  /** Give every line the deep look, and not only the changed ones. */
  everyLine?: boolean;
  /** A file's text before the change, in place of its text at `since`. */
  earlierText?: (file: string) => Promise<string | undefined>;
  /** Milliseconds after which the deep look gives what it has. With 0 it is left out. */
  deepLimit?: number;
  /** Called when the deep look has run into that limit. */
  onDeepLimit?: () => void;
  /** Start no compiler, since the project's tests are being built anyway. */
  skipsCompilers?: boolean;
  /** Called when so many files have changed that the deep look is left out. */
  onTooManyChanges?: (count: number) => void;
}

const bare = (line: string): string => line.trim().replace(/,$/, '');

/** The lines that `earlier` lacks. One that was only moved, indented or given a comma is not new. */
export function newLines(text: string, earlier: string): Range[] {
  const old = new Set(earlier.split('\n').map(bare));
  return [...text.matchAll(/[^\n]+/g)]
    .filter(([line]) => line.trim() && !old.has(bare(line)))
    .map(({ 0: line, index }) => ({ start: index, end: index + line.length }));
}

/** The lines of these files that get the deep look. */
export async function deepSources(project: Project, files: string[], scan: DeepScope): Promise<DeepSource[]> {
  const { everyLine, earlierText = (file) => project.history?.read(file) } = scan;
  const sources = files.filter((file) =>
    project.ecosystems.some(({ deep }) => deep?.some((check) => check.files.test(file))),
  );
  const asksGit = !everyLine && !scan.earlierText && sources.length > FEW_FILES;
  const changed = asksGit ? await project.history?.changedFiles() : undefined;
  const read = async (file: string): Promise<DeepSource[]> => {
    const earlier = everyLine ? '' : await earlierText(file);
    const place = project.absolute(file);
    const text = (statOf(place)?.size ?? 0) > MAX_TEXT ? '' : (readRegularText(place) ?? '');
    const lines = earlier ? newLines(text, earlier) : [{ start: 0, end: text.length }];
    return text && lines.length > 0
      ? [{ file, text, lines, earlier, skipsOwnFiles: scan.skipsOwnFiles }]
      : [];
  };
  const isAllNew = asksGit && !changed && sources.length > MOST_DEEP_FILES;
  const found = isAllNew
    ? []
    : (await Promise.all(sources.filter((file) => changed?.has(file) ?? true).map(read))).flat();
  if (everyLine || (!isAllNew && found.length <= MOST_DEEP_FILES)) return found;
  scan.onTooManyChanges?.(isAllNew ? sources.length : found.length);
  return [];
}
