import path from 'node:path';
import type { RunSetup } from '../../../lab/runners/runner';
import { readText } from '../../../platform/files';
import { foldersAbove } from '../../../platform/paths';
import {
  addToVariable,
  NEVER_LOADED,
  NOT_MEASURED,
  coveredByCount,
  type CoverageTool,
  type Region,
} from '../../../questions/coverage/tool';
import { parseModFile } from '../formats/go-mod';

const BLOCK = /^(.+):(\d+)\.(\d+),(\d+)\.(\d+) \d+ (\d+)$/gm;

const profileOf = ({ scratch }: RunSetup): string => path.join(scratch, 'go-cover.out');

/** A profile names a file by its module's path. */
function importPathOf(file: string, { root }: RunSetup): string {
  for (const folder of foldersAbove(file)) {
    const module = parseModFile(readText(path.join(root, folder, 'go.mod')) ?? '').module;
    if (module) return path.posix.join(module, file.slice(folder.length));
  }
  return file;
}

/** Go's cover profile, which counts for a whole run. */
export const goCover: CoverageTool = {
  prepare(run, files) {
    const packages = new Set(files.map((file) => path.posix.dirname(importPathOf(file, run))));
    const flags = [`'-coverprofile=${profileOf(run)}'`, `-coverpkg=${[...packages].join(',')}`];
    addToVariable(run, 'GOFLAGS', flags.join(' '));
  },

  read(run, files) {
    const profile = readText(profileOf(run));
    // Each `go test` writes over the profile of the one before.
    if (profile === undefined || run.invocations.length > 1) return NOT_MEASURED;
    const blocks = [...profile.matchAll(BLOCK)];
    const regionsOf = (name: string): Region[] =>
      blocks
        .filter((block) => block[1] === name)
        .map((block) => {
          const [line = 0, column = 0, endLine = 0, endColumn = 0, count = 0] = block.slice(2).map(Number);
          return { line, column, endLine, endColumn, coveredBy: coveredByCount(count) };
        });
    return {
      regions: new Map(
        files.map((file) => {
          const regions = regionsOf(importPathOf(file, run));
          return [file, regions.length > 0 ? regions : NEVER_LOADED];
        }),
      ),
    };
  },
};
