import { copyFileSync } from 'node:fs';
import path from 'node:path';
import { readText } from '../../../platform/files';
import { assetPath } from '../../../platform/paths';
import { openProbeFolder, readProbeLogs, coveringTestsNamed } from '../../../questions/coverage/logs';
import { addToVariable, lineRegion, NOT_MEASURED, type CoverageTool } from '../../../questions/coverage/tool';

const FOLDER = 'python-coverage';

type PythonRecord =
  { file: string; line: number; tests: string[][] } | { untraced: string[][] } | { displaced: true };

/** Python's own line tracing, by probes/probative_coverage.py. */
export const pythonTrace: CoverageTool = {
  prepare(run, files, spans) {
    const watched = (file: string): object => ({
      path: path.join(run.root, file),
      spans: spans?.get(file)?.map(({ line, endLine }) => [line, endLine]) ?? [[0, Number.MAX_SAFE_INTEGER]],
    });
    const folder = openProbeFolder(
      run,
      FOLDER,
      Object.fromEntries(files.map((file) => [file, watched(file)])),
    );
    copyFileSync(assetPath('probes', 'probative_coverage.py'), path.join(folder, 'sitecustomize.py'));
    addToVariable(run, 'PYTHONPATH', folder, path.delimiter);
  },

  read(run, files) {
    const logs = readProbeLogs<PythonRecord>(run, FOLDER);
    const records = logs.flat();
    if (logs.length === 0 || records.some((record) => 'displaced' in record)) return NOT_MEASURED;
    const regionsOf = (file: string): ReturnType<typeof lineRegion>[] =>
      (readText(path.join(run.root, file)) ?? '').split('\n').map((_, at) => lineRegion(at + 1, []));
    const regions = new Map(files.map((file) => [file, regionsOf(file)]));
    for (const record of records)
      if ('file' in record)
        regions.get(record.file)?.[record.line - 1]?.coveredBy.push(...coveringTestsNamed(record.tests, run));
    const lost = records.flatMap((record) =>
      'untraced' in record ? coveringTestsNamed(record.untraced, run) : [],
    );
    return { regions, lost };
  },
};
