import type { RunSetup } from '../../../lab/runners/runner';
import { addToVariable } from '../../../questions/coverage/tool';
import { preloadOption } from '../preload';

/** Makes every Node.js process of the run load this probe first. */
export function requireProbe(run: RunSetup, probe: string): void {
  addToVariable(run, 'NODE_OPTIONS', preloadOption(probe));
}
