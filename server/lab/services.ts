// Which of the user's services a replay may reach, and the lock that keeps such replays from overlapping.
import { lookup } from 'node:dns/promises';
import { existsSync, realpathSync } from 'node:fs';
import { isIP } from 'node:net';
import path from 'node:path';
import { findBarrier } from '../platform/barrier';
import { isLoopback, type Services } from '../platform/barrier/rules';
import { grantedAddresses, parseAddress } from '../project/access';
import type { Repository } from '../project/repository';
import { quote } from '../shell/words';

/** Agents set CI=1 in their shells to silence prompts, so only the value that CI services set counts. */
export const isInCi = (env: NodeJS.ProcessEnv): boolean =>
  [env, process.env].every(({ CI, TF_BUILD }) => /^true$/i.test(CI ?? TF_BUILD ?? ''));

/** The addresses as a barrier needs them. A host name stands for the IP addresses that it has now. */
export async function servicesAt(addresses: string[], opensLoopback: boolean): Promise<Services> {
  const services: Services = { hosts: opensLoopback ? [{ ip: '127.0.0.1' }] : [], sockets: [], dns: false };
  for (const address of addresses.flatMap((text) => parseAddress(text) ?? [])) {
    if ('socket' in address) {
      if (existsSync(address.socket)) services.sockets.push(realpathSync.native(address.socket));
      continue;
    }
    const found = await lookup(address.host, { all: true }).catch(() => []);
    services.hosts.push(...found.map(({ address: ip }) => ({ ip, port: address.port })));
    services.dns ||= !isIP(address.host) && !found.some(({ address: ip }) => isLoopback(ip));
  }
  return services;
}

/** Whether a replay in this clone shares ports or services with the user's own runs, and so must give way to them. */
export async function mayCollide(repository: Repository, env: NodeJS.ProcessEnv): Promise<boolean> {
  return grantedAddresses(repository).length > 0 || !(await findBarrier(env))?.hasOwnNetwork;
}

/** The folder of the one lock for all work trees of a clone, which share its ports and databases. */
export const servicesLock = ({ commonDir }: Repository): string =>
  path.join(commonDir, 'probative', 'services-lock');

/** Tells the user which addresses were refused, and how to open them. */
export function refusalAdvice(addresses: string[], mayUseGrants: boolean): string {
  const shown = addresses.slice(0, 3);
  const [they, more] = [shown.length === 1 ? 'it' : 'them', addresses.length - shown.length];
  const refusal = `The run was not allowed to reach ${shown.join(', ')}${more > 0 ? ` and ${more} more` : ''}.`;
  return mayUseGrants
    ? `${refusal} If old and altered code may use ${they}, the user can allow that with "probative access ${shown.map(quote).join(' ')}".`
    : `${refusal} Only a known test runner can be given a service, so put the check in a test.`;
}
