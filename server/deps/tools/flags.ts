// Finds the changed commands of a script, so that the installed tool can be asked about their flags.
import type { Word } from '../../shell/words';
import type { ProgramCall } from '../commands/invocation';
import { ScriptReader } from '../commands/read-script';
import { isWithin } from '../deep/look';
import type { DeepSource } from '../ecosystem';
import { CONTAINERS } from '../embedded';
import type { Excerpt } from '../embedded/excerpt';
import { folderOf, type Project } from '../project/project';
import { problem, type Problem } from '../reference';

/** The script itself, or the scripts in a manifest. */
async function scriptsIn(project: Project, { file, text }: DeepSource): Promise<Omit<Excerpt, 'language'>[]> {
  const container = CONTAINERS.find(({ files }) => files.test(file));
  if (container) return container.excerpts(text);
  const resolver = await project.ecosystems.find((ecosystem) => ecosystem.reads(file))?.load();
  return ((await resolver?.check({ file, text, isSnippet: false }, project)) ?? []).flatMap((one) =>
    one.type === 'script' ? { text: one.text, locate: (offset) => one.start + offset } : [],
  );
}

/** The commands that have a flag on a changed line, in a file that mentions the tool. Offsets are the file's. */
export async function changedCalls(
  project: Project,
  source: DeepSource,
  tool: RegExp,
): Promise<ProgramCall[]> {
  const reader = new ScriptReader(project.root, folderOf(source.file));
  const calls: ProgramCall[] = [];
  for (const { text, locate } of tool.test(source.text) ? await scriptsIn(project, source) : [])
    for (const call of await reader.read(text))
      calls.push({ ...call, args: call.args.map((word) => ({ ...word, start: locate(word.start) })) });
  return calls.filter(({ args }) =>
    args.some(({ value, start }) => value.startsWith('-') && isWithin(source.lines, start)),
  );
}

/** A finding for each flag among `args` that the tool's own error names. */
export function refusedFlags(args: Word[], refused: string[], tool: string): Problem[] {
  return args
    .filter(({ value }) => /^--?[a-z][\w-]*(=|$)/i.test(value) && refused.includes(value))
    .map(({ value, text, start }) => {
      const flag = value.replace(/=.*/s, '');
      const at = start + Math.max(0, text.indexOf(flag));
      return problem(
        { start: at, end: at + flag.length },
        'unknown-flag',
        flag,
        `The installed ${tool} has no option "${flag}".`,
      );
    });
}
