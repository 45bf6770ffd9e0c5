import { doubted } from '../../../../deps/reference';
import { askAboutFlags, refusedFlags } from '../../../../deps/tools/flags';
import { runTool } from '../../../../deps/tools/run';
import { splitArguments } from '../../../../shell/flags';
import { projectRelease } from '../resolve/builtins';

/** After another option that takes a value, the rest of the command is taken for the script's and is not checked. */
const VALUED =
  /^(-[rC]|--(require|import|loader|experimental-loader|conditions|env-file|test-(reporter|reporter-destination|name-pattern)))$/;

/** Node.js checks its options before it prints its version, and runs nothing. */
export const lookDeep = askAboutFlags(/\bnode\s+-/, async ({ program, args, folder }, project, _, signal) => {
  const own = args.slice(0, args.length - splitArguments(args, VALUED, true).operands.length);
  const flags = own
    .map(({ value }) => value)
    .filter((value) => /^--\w[^$%]*$/.test(value) && !VALUED.test(value.replace(/=.*/, '')));
  if (program !== 'node' || flags.length === 0) return [];
  const ask = async (given: string[]): Promise<string> => {
    const argv = ['node', '--version', ...given];
    return (await runTool(project, { name: 'node', argv, folder, onlyReads: true }, signal)).text;
  };
  const answer = await ask(flags);
  // V8 also calls a real option bad when its value is.
  const refused = answer.includes('illegal value') ? [] : (answer.match(/(?<=bad option: ).*/g) ?? []);
  const version = refused.length > 0 ? /^v(\S+)/.exec(await ask([]))?.[1] : undefined;
  if (!version) return [];
  const wanted = projectRelease(project, folder);
  return refusedFlags(own, refused, `Node.js ${version}`).map((found) =>
    wanted > parseInt(version)
      ? doubted(found, `The project asks for Node.js ${wanted}, which may have it.`)
      : found,
  );
});
