import { existsSync, lstatSync, rmSync } from 'node:fs';
import path from 'node:path';
import { namesIn } from '../../../platform/files';
import { programName } from '../../../shell/wrappers';
import { builtFromProject, cargoTest } from '../runners/cargo-test';
import { keepBuildInside, OWN_TARGET_FOLDER } from '../runners/probes/shared/cargo-tool';
import { skipLintsOfSuite } from '../../../lab/runners/relay';
import { repointManifest } from '../../../lab/compiled/paths';
import type { ReplaySupport } from '../../../lab/language';
import { localPathsIn } from '../formats/cargo';
import { commandFor, projectCommand } from './commands';
import { findTests } from './definitions';
import { explain, newHomeOf, unblock } from './failures';
import { doubts } from './manifest';
import { mayHoldBothSides, mergeTestSide, testSideReason } from './sides';

function isTargetFolder(file: string, root: string): boolean {
  if (file === OWN_TARGET_FOLDER) return true;
  if (!/(^|\/)[.\w-]*(target|build|out)[\w-]*$/.test(file)) return false;
  const isDefault =
    path.posix.basename(file) === 'target' && existsSync(path.join(root, file, '../Cargo.toml'));
  return isDefault || existsSync(path.join(root, file, '.rustc_info.json'));
}

/** A check that runs a program without building it must not find the one of an earlier state. Cargo links it anew. */
function removePrograms(root: string): void {
  for (const folder of ['debug', 'release'].map((profile) => path.join(root, 'target', profile))) {
    for (const file of namesIn(folder).map((name) => path.join(folder, name)))
      if (lstatSync(file).isFile()) rmSync(file);
  }
}

export const rust: ReplaySupport = {
  runners: [cargoTest],
  sides: { testSideReason, mayHoldBothSides, mergeTestSide, holdsProduction: () => true },
  tests: { findTests, commandFor, projectCommand },
  failures: {
    explain,
    unblock,
    newHomeOf,
    needsDownload: /--offline was specified|you're using offline mode/,
  },
  ignored: { doubts, borrowing: (file, root) => (isTargetFolder(file, root) ? 'own' : undefined) },
  runtime: {
    isProtective: true,
    runs: ({ argv }) => programName(argv[0]) === 'cargo',
    prepare(run) {
      Object.assign(run.env, { CARGO_NET_OFFLINE: 'true', RUSTUP_AUTO_INSTALL: '0' });
      skipLintsOfSuite(run);
      if (isTargetFolder('target', run.projectRoot)) removePrograms(run.root);
      keepBuildInside({ ...run, cwd: run.root });
      for (const file of run.files.keys())
        if (/(^|\/)(Cargo|\.cargo\/config)\.toml$/.test(file)) repointManifest(file, localPathsIn, run);
    },
    leaks: builtFromProject,
  },
};
