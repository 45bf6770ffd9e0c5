import { programName } from '../../../shell/wrappers';
import { probedRunner, type RunnerTraits } from '../../../lab/runners/events';
import type { Reloading, Runner } from '../../../lab/runners/runner';

/** A line of a stack trace in Node.js itself, in a runner or in our probe. */
const MACHINERY_FRAME =
  /\n +at .*(\bnode:|\(<anonymous>\)|node-preload\.cjs|node_modules[\\/](@?vitest|@?jest[\w-]*|mocha|ava|@?playwright[\w-]*|vite(-node)?|tinypool)[\\/]).*/g;

/** Modules that a runner loads anew for each test file, as against settings that it reads once. */
export const RELOADED_MODULES: Reloading = { files: /(?<!config|rc|workspace)\.([cm]?[jt]sx?|vue|svelte)$/ };

/** A runner that the preload in probes/node-preload.ts finds and makes report. */
export function nodeRunner(name: string, folder: string, rest: RunnerTraits): Runner {
  return probedRunner(name, folder, rest, (message) => message.replace(MACHINERY_FRAME, ''));
}

/** Whether `argv` starts one of these package binaries, directly, with a version (`vitest@3`) or through `node`. */
export function startsBinary(argv: string[], binary: RegExp): boolean {
  const isNode = /^(node|tsx|ts-node)$/.test(programName(argv[0]));
  const program = isNode ? argv.slice(1).find((arg) => arg.includes('node_modules')) : argv[0];
  const asksForHelp = argv.some((arg) =>
    /^(--help|-h|--version|--init|--listTests|--showConfig|--clearCache)$/.test(arg),
  );
  return !asksForHelp && binary.test(programName(program).replace(/@.*|\.[cm]?js$/, ''));
}
