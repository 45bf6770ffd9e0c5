import { assetPath, toPosix } from '../../platform/paths';

/** The option that makes Node.js load a probe before anything else. */
export const preloadOption = (probe: string): string =>
  `--require ${JSON.stringify(toPosix(assetPath('probes', probe)))}`;
