import { cached } from '../../../../deps/project/project';
import { lazyTable, wordSet } from '../../../../deps/table';
import { remember } from '../../../../formats/maps';
import { environmentOf } from '../installed/environment';
import { manifestsOver } from '../manifest/manifests';
import type { PythonLibrary } from './members';

interface PythonStandardTable {
  newest: string;
  /** `last` is the last release that had a module. One without `members` may have any. */
  modules: Record<string, { last?: string; isClass?: boolean; members?: string; gone?: string }>;
}

/** Members that only some systems, interpreters, freezers or debug builds have. */
const ELSEWHERE: Record<string, string> = {
  sys: 'frozen real_prefix pypy_version_info pypy_translation_info pyston_version_info gettotalrefcount getobjects getcounts print_exception frozendllhandle importers registry',
  time: 'sleep_ms sleep_us ticks_ms ticks_us ticks_cpu ticks_add ticks_diff CLOCK_HIGHRES CLOCK_PROF CLOCK_UPTIME',
  gc: 'mem_free mem_alloc threshold',
  os: 'ilistdir mount umount dupterm',
  asyncio: 'sleep_ms wait_for_ms ThreadSafeFlag',
  resource: `RLIMIT_SBSIZE RLIMIT_SWAP RLIMIT_NPTS RLIMIT_KQUEUES RLIMIT_VMEM RLIMIT_NTHR RLIMIT_PIPEBUF RLIMIT_THREADS
    RLIMIT_UMTXP RUSAGE_BOTH`,
  signal: 'SIGTHR SIGLIBRT SIGLWP SIGWAITING SIGFREEZE SIGTHAW SIGCANCEL SIGLOST SIGXRES',
  select: 'devpoll',
  socket: 'AF_RDS PF_RDS SOL_RDS SO_SETFIB',
};
/** Programs put names of their own into these. */
const OPEN = /^(builtins|termios|site)$/;

/** Every module that any release of Python has. */
export const standardTable = lazyTable('python-stdlib.json', ({ newest, modules }: PythonStandardTable) => ({
  newest,
  modules: new Map(Object.entries(modules)),
}));

const memberSets = new Map<string, Set<string>>();

/** The project's release of Python, if that is newer than the table. */
export const newerRelease = cached((project, folder: string): string | undefined => {
  const minorOf = (text = ''): number => Number(/(?<![<!]=? ?|[\d.])3\.(\d+)/.exec(text)?.[1] ?? 0);
  const stated = [
    environmentOf(project, folder)?.release,
    ...project.inAndAbove(folder, '.python-version').map((file) => project.read(file)),
    ...manifestsOver(project, folder).map(({ manifest }) => manifest.python),
  ];
  const minor = Math.max(...stated.map(minorOf));
  return minor > minorOf(standardTable().newest) ? `3.${minor}` : undefined;
});

export const STANDARD_LIBRARY: PythonLibrary = {
  describe: (dotted) => `"${dotted.join('.')}" of the standard library`,
  step(dotted, name, isImport) {
    const { modules } = standardTable();
    const owner = dotted.join('.');
    const inner = modules.get(`${owner}.${name}`);
    if (inner && !inner.last) return 'module';
    const { members: listed, gone } = modules.get(owner) ?? {};
    if (listed === undefined || OPEN.test(owner) || name.startsWith('_')) return 'other';
    const members = remember(memberSets, owner, () => wordSet(`${listed} ${ELSEWHERE[owner] ?? ''}`));
    if (members.has(name)) return 'other';
    if (inner ?? gone?.split(' ').includes(name)) return 'gone';
    const prefix = `${owner}.`;
    const submodules = [...modules].flatMap(([one, { last, isClass }]) =>
      one.startsWith(prefix) && !last && !isClass ? one.slice(prefix.length) : [],
    );
    return { known: isImport ? submodules : [...members, ...submodules] };
  },
};
