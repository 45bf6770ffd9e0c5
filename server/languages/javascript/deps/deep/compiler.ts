import { once } from 'node:events';
import path from 'node:path';
import { Worker } from 'node:worker_threads';
import pLimit from 'p-limit';
import satisfies from 'semver/functions/satisfies';
import type { Project } from '../../../../deps/project/project';
import { assetPath } from '../../../../platform/paths';
import { installedPackage } from '../installed/packages';
import type { TypeQuestion, UndeclaredName } from './question';

/** The releases that have the interface which the thread uses. */
const USABLE = '>=5.4 <7';
/** The thread holds every declaration that it has parsed, so it is ended after this many idle milliseconds. */
const IDLE = 60_000;
/** Milliseconds for one question. Some packages' types keep the checker busy for many minutes, as they do `tsc`. */
const TIME_LIMIT = 60_000;

/** Nearly all that the compiler allocates stays alive, so collecting young objects often is wasted work. */
const resourceLimits = { maxYoungGenerationSizeMb: 48, maxOldGenerationSizeMb: 2048 };

const inTurn = pLimit(1);
let thread: Worker | undefined;
let idleTimer: NodeJS.Timeout | undefined;

/** The project's own TypeScript where it may be run, else the bundled one. */
export function compilerFor(project: Project, folder: string): string {
  const own = project.trusted ? installedPackage(project, folder, 'typescript') : undefined;
  const file = own && satisfies(own.version ?? '', USABLE) && path.join(own.folder, 'lib', 'typescript.js');
  return file && project.isFile(file) ? file : assetPath('typescript', 'typescript.cjs');
}

function endThread(): void {
  void thread?.terminate();
  thread = undefined;
}

export function undeclaredNames(question: TypeQuestion, signal?: AbortSignal): Promise<UndeclaredName[]> {
  return inTurn(async () => {
    signal?.throwIfAborted();
    clearTimeout(idleTimer);
    const worker = (thread ??= new Worker(assetPath('type-reader.js'), { execArgv: [], resourceLimits }));
    worker.ref();
    worker.postMessage(question);
    const overdue = new AbortController();
    const timer = setTimeout(() => overdue.abort(), TIME_LIMIT);
    try {
      const ending = { signal: signal ? AbortSignal.any([signal, overdue.signal]) : overdue.signal };
      const [names] = (await once(worker, 'message', ending)) as [UndeclaredName[]];
      worker.unref();
      idleTimer = setTimeout(endThread, IDLE).unref();
      return names;
    } catch (error) {
      endThread();
      throw error;
    } finally {
      clearTimeout(timer);
    }
  });
}
