import type { Runner } from './runner';

/** Readers of the formats that any runner may write. They are asked in order when no known runner reported. */
export const FORMAT_READERS: readonly Pick<Runner, 'name' | 'collect'>[] = [];
