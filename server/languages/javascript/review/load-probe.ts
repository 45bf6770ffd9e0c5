import type { RunSetup } from '../../../lab/runners/runner';
import { assetPath, toPosix } from '../../../platform/paths';
import { addToVariable } from '../../../questions/coverage/tool';

/** Makes every Node.js process of the run load this probe first. */
export function requireProbe(run: RunSetup, probe: string): void {
  addToVariable(run, 'NODE_OPTIONS', `--require ${JSON.stringify(toPosix(assetPath('probes', probe)))}`);
}
