import type { DeepSource } from '../../../../deps/ecosystem';
import { doubted } from '../../../../deps/lacking';
import type { Project } from '../../../../deps/project/project';
import type { Problem } from '../../../../deps/reference';
import { changedCalls, refusedFlags } from '../../../../deps/tools/flags';
import { runTool } from '../../../../deps/tools/run';
import { splitArguments } from '../../../../shell/flags';
import { projectRelease } from '../resolve/builtins';

/** After another option that takes a value, the rest of the command is taken for the script's and is not checked. */
const VALUED =
  /^(-[rC]|--(require|import|loader|experimental-loader|conditions|env-file|test-(reporter|reporter-destination|name-pattern)))$/;

/** Node.js checks its options before it prints its version, and runs nothing. */
export async function* lookDeep(
  sources: DeepSource[],
  project: Project,
  signal?: AbortSignal,
): AsyncIterable<[DeepSource, Problem]> {
  for (const source of sources) {
    for (const { program, args, folder } of await changedCalls(project, source, /\bnode\s+-/)) {
      if (program !== 'node') continue;
      const ask = async (flags: string[]): Promise<string> =>
        (
          await runTool(
            project,
            { name: 'node', argv: ['node', '--version', ...flags], folder, onlyReads: true },
            signal,
          )
        ).text;
      const own = args.slice(0, args.length - splitArguments(args, VALUED, true).operands.length);
      const flags = own
        .map(({ value }) => value)
        .filter((value) => /^--\w[^$%]*$/.test(value) && !VALUED.test(value.replace(/=.*/, '')));
      const answer = await ask(flags);
      // V8 also calls a real option bad when its value is.
      const refused = answer.includes('illegal value') ? [] : (answer.match(/(?<=bad option: ).*/g) ?? []);
      const version = refused.length > 0 ? /^v(\S+)/.exec(await ask([]))?.[1] : undefined;
      if (!version) continue;
      const wanted = project.memo(projectRelease, folder);
      for (const found of refusedFlags(own, refused, `Node.js ${version}`))
        yield [
          source,
          wanted > parseInt(version)
            ? doubted(found, `The project asks for Node.js ${wanted}, which may have it.`)
            : found,
        ];
    }
  }
}
