import { npmTopDependents, npmTopDownloads } from 'npm-high-impact';

/** Downloads favour small helpers and dependents favour what people type, so the two rankings take turns. */
export const POPULAR: readonly string[] = [
  ...new Set(npmTopDownloads.flatMap((name, rank) => [npmTopDependents[rank] ?? name, name])),
];
