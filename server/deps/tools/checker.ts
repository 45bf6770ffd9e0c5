import path from 'node:path';
import { Positions } from '../../formats/positions';
import { escapeRegExp } from '../../platform/text';
import { grouped } from '../../formats/maps';
import type { DeepLook, DeepSource } from '../ecosystem';
import { problem, type Problem } from '../reference';
import { Project } from '../project/project';
import { runTool, type ToolRun } from './run';

/** A checker's error about a name that does not exist. */
export interface NameError extends Partial<Pick<Problem, 'kind' | 'severity'>> {
  name: string;
  line: number;
  /** Counted in characters, and at or before the name. */
  column?: number;
  message: string;
  /** The name is sought in the project's own code, which may be written next. */
  isOwn?: boolean;
}

/** The finding covers the name. There is none if the code doesn't spell it there, as when a macro made it. */
function findingAt(source: DeepSource, error: NameError): [DeepSource, Problem][] {
  const { name, line, column = 1, message, kind = 'missing-symbol', severity, isOwn } = error;
  const from = new Positions(source.text).offsetOf(line, column);
  const word = new RegExp(`(?<![\\w$])${escapeRegExp(name)}(?![\\w$])`);
  // Some checkers point at the start of an expression, which may span lines.
  const at = source.text.slice(from, from + 2000).search(word);
  const found = problem({ start: from + at, end: from + at + name.length }, kind, name, message, {
    severity,
  });
  return at < 0 ? [] : [[source, isOwn ? { ...found, ownFile: true } : found]];
}

/** A compiler or a type checker. `Reported` is one error of its output. */
interface Checker<Reported extends { file: string }> {
  /** The folder that a file is built from. A file without one is left out. */
  homeOf(project: Project, file: string): string | undefined;
  /** Returns undefined if the tool is not installed. */
  runFor(project: Project, sources: DeepSource[], folder: string): ToolRun | undefined;
  errorsIn(output: string): Reported[];
  /** The names that an error says are missing. */
  namesIn(project: Project, source: DeepSource, error: Reported, tool: string): NameError[];
}

/** Runs the checker once in each folder that has changed sources. */
export function askChecker<Reported extends { file: string }>(checker: Checker<Reported>): DeepLook {
  return async function* (all, project, signal) {
    for (const [folder, sources] of grouped(all.map((one) => [checker.homeOf(project, one.file), one]))) {
      const tool = folder !== undefined && checker.runFor(project, sources, folder);
      if (!tool) continue;
      const { text, sourceAt } = await runTool(project, { ...tool, sources }, signal);
      for (const error of checker.errorsIn(text)) {
        const source = sourceAt(error.file);
        if (source)
          yield* checker
            .namesIn(project, source, error, tool.name)
            .flatMap((name) => findingAt(source, name));
      }
    }
  };
}

/** A path of the project as an argument of a tool that runs in `folder`. */
export const seenFrom = (folder: string, file: string): string =>
  `./${path.posix.relative(`/${folder}`, `/${file}`)}`;
