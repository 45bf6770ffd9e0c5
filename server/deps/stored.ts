import { parseJson, readText, writeAtomically } from '../platform/files';

/** What `store` wrote. Returns undefined if the file is absent, damaged or of another version. */
export function readStored<T>(file: string, version: number): T | undefined {
  const stored = parseJson(readText(file)) as (T & { version?: number }) | null | undefined;
  return stored?.version === version ? stored : undefined;
}

export function store(file: string, version: number, value: object): void {
  try {
    writeAtomically(file, JSON.stringify({ version, ...value }));
  } catch {
    // A full or read-only disk only means that the work is done again next time.
  }
}
