import path from 'node:path';
import type { ReplaySupport } from '../../../lab/language';
import { readText } from '../../../platform/files';
import { relativeInside } from '../../../platform/paths';
import { keptPartOf } from '../../../shell/probe-variables';
import { programName } from '../../../shell/wrappers';
import { preloadOption } from '../preload';
import { hasUncheckedFile } from '../unchecked';
import { ava } from '../runners/ava';
import { bun } from '../runners/bun';
import { deno } from '../runners/deno';
import { jest } from '../runners/jest';
import { mocha } from '../runners/mocha';
import { nodeTest } from '../runners/node-test';
import { playwright } from '../runners/playwright';
import { tap } from '../runners/tap';
import { vitest } from '../runners/vitest';
import { buildStep, commandFor, projectCommand } from './commands';
import { findTests } from './definitions';
import { explain } from './failures';
import { doubts, isGenerated, linkPackagesAbove, packagesAbove } from './installed';
import { mayHoldBothSides, mergeTestSide } from './merge';
import { movedPackageMap } from './plug-and-play';
import { testSideReason } from './sides';
import { unblock } from './unblock';

export const javascript: ReplaySupport = {
  runners: [nodeTest, vitest, jest, mocha, ava, tap, playwright, bun, deno],
  sides: {
    testSideReason,
    mayHoldBothSides,
    mergeTestSide,
    holdsProduction: (text) => text.includes('import.meta.vitest'),
  },
  tests: { findTests, commandFor, projectCommand },
  failures: { explain, unblock },
  ignored: {
    doubts,
    buildStep,
    isGenerated,
    isUnaffected: (output, { production }) =>
      /(^|\/)(\.pnp\.[\w.]+|\.yarn\/.*)$/.test(output) ||
      (output.includes('node_modules/.prisma/') && !production.some((file) => file.endsWith('.prisma'))),

    borrowing(file) {
      if (/(^|\/)(node_modules|\.yarn\/(cache|unplugged)|\.pnp\.loader\.mjs)$/.test(file))
        return 'dependencies';
      if (/(^|\/)node_modules\/\.(cache|vite|vite-temp|vitest)$/.test(file)) return 'own';
      // An incremental compiler's record would vouch for output that was built from the fix.
      return /(^|\/)(\.nyc_output|\.turbo|\.nx|\.wireit|\.eslintcache|\.next\/cache|node_modules\/\.tmp)$|\.tsbuildinfo$/.test(
        file,
      )
        ? 'never'
        : undefined;
    },
    holdsPaths: (file) =>
      /\/\.bin\/[^/]+$|\/node_modules\/\.(modules\.yaml|pnpm-workspace-state[\w-]*\.json)$/.test(`/${file}`),

    mover: (file) => (/(^|\/)\.pnp\.(cjs|data\.json)$/.test(file) ? movedPackageMap : undefined),
  },
  runtime: {
    // Express's sendFile answers 404 for any path that passes through a folder whose name starts with a dot.
    shunsHiddenFolders: true,
    runs: ({ argv }) =>
      /^(node|nodejs|tsx|ts-node|vite-node|bun|deno|tape|uvu|jasmine|borp)$|\.[cm]?[jt]s$/.test(
        programName(argv[0]),
      ),
    prepare(run) {
      const { env, scratch, projectView, files } = run;
      linkPackagesAbove(run);
      // Jest would otherwise transform every file anew in each run.
      run.confinement?.keepTemporaryCache(`jest_${process.getuid?.().toString(36)}`);
      const preload = preloadOption('node-preload.cjs');
      Object.assign(env, {
        NODE_OPTIONS: `${preload} ${env.NODE_OPTIONS ?? ''}`.trim(),
        [keptPartOf('NODE_OPTIONS')]: ` ${preload}`,
        PROBATIVE_SCRATCH: scratch,
        PROBATIVE_PROJECT: projectView,
        ...(hasUncheckedFile(files) && { PROBATIVE_SKIPS_TYPES: '1' }),
        // A replay installs nothing, and a cached task would not run its tests.
        npm_config_yes: 'false',
        npm_config_fetch_retries: '0',
        npm_config_update_notifier: 'false',
        ...(files.has('pnpm-lock.yaml') && { npm_config_verify_deps_before_run: 'false' }),
        pnpm_config_verify_deps_before_run: 'false',
        TURBO_FORCE: 'true',
        NX_SKIP_NX_CACHE: 'true',
        NX_DAEMON: 'false',
        TURBO_DAEMON: 'false',
        // Turborepo would keep the probe's variables from its tasks.
        TURBO_ENV_MODE: 'loose',
        WIREIT_CACHE: 'none',
      });
    },
    installations: ({ root, projectRoot, env }) => [
      ...packagesAbove(projectRoot),
      ...(env.NODE_PATH?.split(path.delimiter) ?? []).filter(
        (folder) => relativeInside(root, folder) === undefined,
      ),
    ],
    leaks: ({ scratch }) => readText(path.join(scratch, 'node-leaks'))?.split('\n').filter(Boolean) ?? [],
  },
};
