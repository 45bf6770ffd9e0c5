// When a replay needs access, and what the user is told about giving it. The CLI, the editor and the hooks share this.
import type { ReplayReport } from './replay';

/** The refused addresses that are worth a grant: a verdict is missing, and a grant would cover this check. */
export function neededAccess({ verdict, tests, refused = [], acceptsGrants }: ReplayReport): string[] {
  const lacksVerdict = verdict === 'inconclusive' || tests.some((test) => test.verdict === 'inconclusive');
  return lacksVerdict && acceptsGrants ? refused : [];
}

export function grantWarning(addresses: string[]): string {
  return `Replays of this clone's tests will use ${addresses.join(', ')} with old and altered code, which can change or delete the data there.`;
}

export const NO_BARRIER_WARNING =
  'Without isolation the old code runs with your rights, so it can change your files, databases and services.';
