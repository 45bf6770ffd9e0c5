// Finds the changed commands of a script, so that the installed tool can be asked about their flags.
import type { Word } from '../../shell/words';
import { rangeIn, type ProgramCall } from '../commands/invocation';
import { ScriptReader } from '../commands/read-script';
import { isWithin } from '../deep/look';
import type { DeepLook, DeepSource } from '../ecosystem';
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

type FlagCheck = (
  call: ProgramCall,
  project: Project,
  source: DeepSource,
  signal?: AbortSignal,
) => Promise<Problem[]>;

/** Checks the commands that have a flag on a changed line, in files that mention the tool. Offsets are the file's. */
export function askAboutFlags(tool: RegExp, check: FlagCheck): DeepLook {
  return async function* (sources, project, signal) {
    for (const source of sources.filter(({ text }) => tool.test(text))) {
      const reader = new ScriptReader(project.root, folderOf(source.file));
      for (const { text, locate } of await scriptsIn(project, source)) {
        for (const call of await reader.read(text)) {
          const args = call.args.map((word) => ({ ...word, start: locate(word.start) }));
          if (!args.some(({ value, start }) => value.startsWith('-') && isWithin(source.lines, start)))
            continue;
          for (const found of await check({ ...call, args }, project, source, signal)) yield [source, found];
        }
      }
    }
  };
}

/** A finding for each flag among `args` that the tool's own error names. */
export function refusedFlags(args: Word[], refused: string[], tool: string): Problem[] {
  return args
    .filter(({ value }) => /^--?[a-z][\w-]*(=|$)/i.test(value) && refused.includes(value))
    .map((word) => {
      const flag = word.value.replace(/=.*/s, '');
      return problem(
        rangeIn(word, flag),
        'unknown-flag',
        flag,
        `The installed ${tool} has no option "${flag}".`,
      );
    });
}
