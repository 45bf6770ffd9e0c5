// The entry of dist/worker.cjs, which does one job in a process of its own.
import type { WorkerName } from '../platform/process';
import { loadProgram } from './load-program';

const name = process.argv[2] as WorkerName;
// A resident process may outlast its project and its cache folder, and would bring that back by storing its code.
void loadProgram(`${name}-worker`, { storesCode: name !== 'resident' }).runWorker(name);
