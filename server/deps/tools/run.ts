// Runs a compiler, a checker or another installed tool: in a trusted workspace only, isolated, and offline.
import { mkdirSync, mkdtempSync, realpathSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { findBarrier } from '../../platform/barrier';
import { Confinement } from '../../platform/barrier/confinement';
import { inPlace, NO_SERVICES } from '../../platform/barrier/rules';
import { namesIn, remove, statsOf } from '../../platform/files';
import { lock } from '../../platform/lock';
import { log } from '../../platform/log';
import { cacheDirectory, fileNamed, relativeInside } from '../../platform/paths';
import { runShell } from '../../platform/process';
import { plainText, shortHash } from '../../platform/text';
import { quote } from '../../shell/words';
import type { DeepSource } from '../ecosystem';
import type { Project } from '../project/project';
import { readRegularText } from '../project/text';
import { mirrorOf } from './mirror';

const DEADLINE = 180_000;
const UNUSED_CACHE_LIFE = 14 * 24 * 3600_000;

export interface ToolRun {
  /** Runs of one name share their caches. */
  name: string;
  argv: string[];
  /** Where it starts, from the project's root. */
  folder: string;
  /** The files that it must see with these texts. */
  sources?: DeepSource[];
  /** It runs none of the project's code, and so may run on a system that can't isolate it. */
  onlyReads?: boolean;
  /** It writes beside the sources, and so works on a copy of the project. */
  needsCopy?: boolean;
  /** Sets its variables. `cache` is a folder that it may write to, and that outlasts the run. */
  prepare?(run: { env: NodeJS.ProcessEnv; cache: string; confinement?: Confinement }): void;
}

export interface ToolOutput {
  text: string;
  /** The source that a path in the text stands for. */
  sourceAt: (named: string) => DeepSource | undefined;
}

/** The folder for one tool's work on this project. Those that have not been used for long are removed. */
function homeOf(project: Project, name: string): string {
  const all = path.join(cacheDirectory(project.env), 'checkers');
  const home = path.join(all, `${name}-${shortHash(project.root)}`);
  for (const other of namesIn(all)) {
    const lastUse = statsOf(path.join(all, other, 'lock'))?.mtimeMs ?? Infinity;
    if (lastUse < Date.now() - UNUSED_CACHE_LIFE) remove(path.join(all, other));
  }
  mkdirSync(path.join(home, 'cache'), { recursive: true, mode: 0o700 });
  return realpathSync.native(home);
}

/** The output is empty if the tool may not run here. */
export async function runTool(project: Project, tool: ToolRun, signal?: AbortSignal): Promise<ToolOutput> {
  const { name, argv, folder, sources = [] } = tool;
  const barrier = project.trusted ? await findBarrier(project.env) : undefined;
  if (!project.trusted || (!barrier && !tool.onlyReads)) return { text: '', sourceAt: () => undefined };

  const home = homeOf(project, name);
  const release = await lock(path.join(home, 'lock'), signal);
  const scratch = realpathSync.native(mkdtempSync(path.join(tmpdir(), 'probative-tool-')));
  try {
    const replaced = sources.filter(({ file, text }) => readRegularText(project.absolute(file)) !== text);
    const texts = new Map(replaced.map(({ file, text }) => [file, text]));
    const root = tool.needsCopy || texts.size > 0 ? mirrorOf(project, home, texts) : project.root;
    const [cwd, cache, env] = [path.join(root, folder), path.join(home, 'cache'), { ...project.env }];
    const rules = {
      mounts: [home, scratch].map((one) => inPlace(one, 'write')),
      scratch,
      services: NO_SERVICES,
    };
    const confinement =
      barrier && new Confinement(barrier, rules, env, { temporary: scratch, caches: cache });
    tool.prepare?.({ env, cache, confinement });

    const script = argv.map(quote).join(' ');
    const run = await runShell({
      script,
      cwd,
      env,
      confinement,
      signal,
      deadline: DEADLINE,
      lowPriority: true,
    });
    log('deps', `${script} ended with status ${run.exitCode ?? 'unknown'}: ${run.output.slice(-500)}`);
    const byFile = new Map(sources.map((source) => [source.file, source]));
    const sourceAt = (named: string): DeepSource | undefined => {
      const file = relativeInside(root, path.resolve(cwd, named));
      // Cargo's paths start at the workspace, which may lie above the folder.
      const isFromAbove = file !== undefined && !project.isFile(file);
      return byFile.get((isFromAbove ? fileNamed(named, byFile.keys()) : file) ?? '');
    };
    return { text: plainText(run.output), sourceAt };
  } finally {
    remove(scratch);
    release();
  }
}
