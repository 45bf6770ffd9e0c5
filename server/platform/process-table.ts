// What Linux and macOS tell of another process.
import { execFile } from 'node:child_process';
import { readFile, readlink } from 'node:fs/promises';
import { promisify } from 'node:util';

export interface ProcessTable {
  /** The leader of the job that has the shell's terminal. */
  foreground(shell: number): Promise<number>;
  commandLine(pid: number): Promise<string>;
  /** Whether the job that this process leads is a pipeline. */
  isPiped(pid: number): Promise<boolean>;
  /** Each as `NAME=value`. */
  variables(pid: number): Promise<string[]>;
}

const procFiles: ProcessTable = {
  foreground: async (shell) =>
    Number((await readFile(`/proc/${shell}/stat`, 'utf8')).split(') ').at(-1)?.split(' ')[5]),
  commandLine: (pid) => readFile(`/proc/${pid}/cmdline`, 'utf8'),
  isPiped: async (pid) => (await readlink(`/proc/${pid}/fd/1`)).startsWith('pipe:'),
  variables: async (pid) => (await readFile(`/proc/${pid}/environ`, 'utf8')).split('\0'),
};

async function ps(...flags: string[]): Promise<string> {
  return (await promisify(execFile)('/bin/ps', flags, { maxBuffer: 2 ** 27 })).stdout.trim();
}

const psCommand: ProcessTable = {
  foreground: async (shell) => Number(await ps('-p', String(shell), '-o', 'tpgid=')),
  commandLine: (pid) => ps('-ww', '-p', String(pid), '-o', 'command='),
  isPiped: async (pid) => isPipeline(pid, await ps('-x', '-o', 'pid=,ppid=,pgid=')),
  async variables(pid) {
    const flags = ['-xww', '-o', 'pid=,pgid=,command='];
    const [full, plain] = await Promise.all([ps('-E', ...flags), ps(...flags)]);
    return variablesOfJob(pid, full, plain);
  },
};

/** In a pipeline the shell has started more than one process of the job. `listing` has each id, parent and group. */
export function isPipeline(leader: number, listing: string): boolean {
  const rows = listing.split('\n').map((line) => line.trim().split(/\s+/).map(Number));
  const shell = rows.find(([pid]) => pid === leader)?.[1];
  return rows.filter(([, parent, group]) => parent === shell && group === leader).length > 1;
}

/** `ps -E` prints the variables after the command, with only spaces between them. */
export function variablesInPsLine(line: string, command: string): string[] {
  return line.startsWith(command) ? line.slice(command.length).split(/ (?=[A-Za-z_]\w*=)/) : [];
}

/**
 * Reads a job's variables from two listings of `ps`, with and without them. macOS hides those of its own programs, and
 * of one that has set its title, as npm does. Another process of the job then stands in, less what npm has added.
 */
export function variablesOfJob(leader: number, full: string, plain: string): string[] {
  const linesOf = (listing: string): Map<number, string> =>
    new Map(
      Array.from(listing.matchAll(/^ *(\d+) +(\d+) (.*)$/gm))
        .filter(([, pid, group]) => [pid, group].includes(String(leader)))
        .map(([, pid, , line = '']) => [Number(pid), line]),
    );
  const [lines, commands] = [linesOf(full), linesOf(plain)];
  for (const pid of [leader, ...commands.keys()]) {
    const variables = variablesInPsLine(lines.get(pid) ?? '', commands.get(pid) ?? '');
    if (variables.some((entry) => entry.startsWith('PATH=')))
      return pid === leader ? variables : variables.filter((entry) => !/^(npm_|INIT_CWD=)/.test(entry));
  }
  return [];
}

const TABLES: Partial<Record<NodeJS.Platform, ProcessTable>> = { linux: procFiles, darwin: psCommand };

/** Undefined on Windows. */
export const PROCESS_TABLE = TABLES[process.platform];
