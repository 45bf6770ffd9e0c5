// The entry of dist/worker.cjs, which does one job in a process of its own.
import type { WorkerName } from '../platform/process';
import { loadProgram } from './load-program';

const name = process.argv[2] as WorkerName;
void loadProgram(`${name}-worker`).runWorker(name);
