import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { parseJson } from '../../../platform/files';
import { relativeInside } from '../../../platform/paths';
import { countedLines, filesBelow, outputOf, touch } from '../../../questions/coverage/native';
import type { CoverageTool } from '../../../questions/coverage/tool';

interface GcovReport {
  current_working_directory: string;
  files: { file: string; lines: { line_number: number; count: number }[] }[];
}

/** GCC's counters, read by gcov. */
export const gcov: CoverageTool = {
  isInstalled: async (env, cwd) =>
    (await outputOf('gcov', ['--help'], { cwd, env }))?.includes('--json-format') ?? false,

  /** GCC reads a `specs` file from LIBRARY_PATH, which adds our flags whatever build system calls it. */
  async prepare(run, files) {
    const specs = await outputOf('gcc', ['-dumpspecs'], { cwd: run.root, env: run.env });
    if (specs === undefined) return;
    const folder = path.join(run.scratch, 'gcov');
    mkdirSync(folder);
    writeFileSync(
      path.join(folder, 'specs'),
      `${specs.trimEnd()}\n\n*self_spec:\n+ -fprofile-arcs -ftest-coverage\n\n`,
    );
    run.env.LIBRARY_PATH = [folder, run.env.LIBRARY_PATH].filter(Boolean).join(path.delimiter);
    touch(run, files);
  },

  async read({ root, env }, files) {
    const notes = filesBelow(root, /\.gcno$/);
    const hasRun = filesBelow(root, /\.gcda$/).length > 0;
    const output = hasRun
      ? await outputOf('gcov', ['--json-format', '--stdout', ...notes], { cwd: root, env })
      : undefined;
    // An object with counters would not link in a later run.
    for (const note of notes)
      for (const ending of ['gcno', 'gcda', 'o']) rmSync(note.replace(/gcno$/, ending), { force: true });
    const reports = (output ?? '')
      .split('\n')
      .flatMap((line) => (parseJson(line || undefined) as GcovReport | undefined) ?? []);
    const counts = reports.flatMap(({ current_working_directory: cwd, files: sources }) =>
      sources.flatMap(({ file, lines }) => {
        const own = relativeInside(root, path.resolve(cwd, file));
        return lines.map(({ line_number: line, count }): [typeof own, number, number] => [own, line, count]);
      }),
    );
    return countedLines(counts, files);
  },
};
