// What the user is told before or when they allow a replay more. The CLI, the editor and the hooks say the same.

export function grantWarning(addresses: string[]): string {
  return `Replays of this clone's tests will use ${addresses.join(', ')} with old and altered code, which can change or delete the data there.`;
}

export const NO_BARRIER_WARNING =
  'Without a barrier the old code runs with your rights, so it can change your files, databases and services.';
