import { npmHighImpact } from 'npm-high-impact';

export const POPULAR: readonly string[] = npmHighImpact;
