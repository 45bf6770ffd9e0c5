// The entry of dist/worker.cjs, which does one job in a process of its own.
import type { WorkerName } from '../platform/process';
import { loadProgram } from './load-program';

const name = process.argv[2] as WorkerName;
// A resident process stores no compiled code at its exit, since that would recreate a deleted cache folder.
void loadProgram(`${name}-worker`, { storesCode: name !== 'resident' }).runWorker(name);
