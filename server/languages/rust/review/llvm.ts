import { mkdirSync, writeFileSync, existsSync } from 'node:fs';
import path from 'node:path';
import type { RunSetup } from '../../../lab/runners/runner';
import { readText } from '../../../platform/files';
import { relativeInside, toPosix } from '../../../platform/paths';
import { countedLines, filesBelow, outputOf, touch } from '../../../questions/coverage/native';
import { NOT_MEASURED, type CoverageTool } from '../../../questions/coverage/tool';
import { quote } from '../../../shell/words';

const folderOf = ({ scratch }: RunSetup): string => path.join(scratch, 'llvm-cov');

/** Only tools of the compiler's own LLVM release read its profiles: rustup's `llvm-tools`, or the same on PATH. */
async function findTool(name: string, env: NodeJS.ProcessEnv, cwd: string): Promise<string | undefined> {
  const release = /LLVM version: (\d+)/.exec((await outputOf('rustc', ['-vV'], { cwd, env })) ?? '')?.[1];
  const libraries = await outputOf('rustc', ['--print', 'target-libdir'], { cwd, env });
  if (!release || !libraries) return undefined;
  for (const program of [path.join(libraries.trim(), '..', 'bin', name), `${name}-${release}`, name])
    if ((await outputOf(program, ['--version'], { cwd, env }))?.includes(`version ${release}.`))
      return program;
  return undefined;
}

/** The programs that these calls of rustc made. */
function programsBuilt(calls: string): string[] {
  return calls.split('\n').flatMap((call) => {
    const args = call.split('\t');
    const after = (flag: string): string => args[args.indexOf(flag) + 1] ?? '';
    const suffix = args.find((arg) => arg.startsWith('extra-filename='))?.split('=')[1] ?? '';
    const program = path.join(after('--out-dir'), after('--crate-name') + suffix);
    return args.includes('--out-dir') && existsSync(program) ? program : [];
  });
}

/** rustc's source-based coverage. A wrapper keeps it to the workspace's crates, so that no dependency is built again. */
export const llvmCov: CoverageTool = {
  isInstalled: async (env, root) =>
    process.platform !== 'win32' && (await findTool('llvm-cov', env, root)) !== undefined,

  prepare(run, files) {
    const folder = folderOf(run);
    const wrapper = path.join(folder, 'rustc-wrapper');
    const calls = quote(toPosix(path.join(folder, 'calls')));
    mkdirSync(folder);
    writeFileSync(
      wrapper,
      `#!/bin/sh\nprintf '%s\\n' "$(printf '%s\\t' "$@")" >> ${calls}\nexec "$@" -C instrument-coverage\n`,
      { mode: 0o755 },
    );
    Object.assign(run.env, {
      RUSTC_WORKSPACE_WRAPPER: wrapper,
      LLVM_PROFILE_FILE: path.join(folder, '%p-%m.profraw'),
    });
    touch(run, files);
  },

  async read(run, files, tests) {
    const [folder, options] = [folderOf(run), { cwd: run.root, env: run.env }];
    const [profdata, cov] = await Promise.all(
      ['llvm-profdata', 'llvm-cov'].map((name) => findTool(name, run.env, run.root)),
    );
    const programs = programsBuilt(readText(path.join(folder, 'calls')) ?? '');
    // A doctest's program is gone by now, and with it what it ran.
    const hasDoctests = tests.some(({ id = '', titles }) =>
      /\(line \d+\)|^doc/.test(`${id} ${titles.join()}`),
    );
    if (!profdata || !cov || programs.length === 0 || hasDoctests) return NOT_MEASURED;
    const merged = path.join(folder, 'merged.profdata');
    await outputOf(
      profdata,
      ['merge', '-sparse', '-o', merged, ...filesBelow(folder, /\.profraw$/)],
      options,
    );
    const objects = programs.flatMap((program) => ['-object', program]);
    const lcov = await outputOf(
      cov,
      ['export', '-format=lcov', `-instr-profile=${merged}`, ...objects],
      options,
    );
    const counts = (lcov ?? '').split(/^SF:/m).flatMap((section) => {
      const file = relativeInside(run.root, section.slice(0, section.indexOf('\n')));
      return [...section.matchAll(/^DA:(\d+),(\d+)/gm)].map(
        ([, line, count]): [typeof file, number, number] => [file, Number(line), Number(count)],
      );
    });
    return countedLines(counts, files);
  },
};
