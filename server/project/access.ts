// What the user allows replays to do in a clone. It is kept in the git directory that all work trees share, so that
// no file of the project can allow anything.
import { existsSync } from 'node:fs';
import { isIPv4, isIPv6 } from 'node:net';
import path from 'node:path';
import { UserError } from '../platform/errors';
import { parseJson, readText, writeAtomically } from '../platform/files';
import { lock } from '../platform/lock';
import type { Repository } from './repository';

type Clone = Pick<Repository, 'commonDir'>;

/** A host without a port stands for all its ports. An IPv6 host has no brackets. */
export type Address = { host: string; port?: number } | { socket: string };

interface Permissions {
  version: 1;
  addresses: string[];
  /** Whether replays may start unasked on a system that has no barrier. Absent until the user has chosen. */
  withoutBarrier?: boolean;
}

const HOST_AND_PORT = /^(?:\[(?<ipv6>[^\]]+)\]|(?<name>[^:]+))(?::(?<port>\d+))?$/;
const HOST_NAME = /^\w[\w-]*(\.\w[\w-]*)*$/;

function hostOf(name: string | undefined, ipv6: string | undefined): string | undefined {
  if (ipv6 !== undefined) {
    const url = `http://[${ipv6}]`;
    return isIPv6(ipv6) && URL.canParse(url) ? new URL(url).hostname.slice(1, -1) : undefined;
  }
  if (name === undefined) return undefined;
  const isValid = /^[\d.]+$/.test(name) ? isIPv4(name) : HOST_NAME.test(name);
  return isValid ? name.toLowerCase() : undefined;
}

/** Returns undefined if the text is not an address. */
export function parseAddress(text: string): Address | undefined {
  if (/\p{Cc}/u.test(text)) return undefined;
  if (text.startsWith('/')) return text.endsWith('/') ? undefined : { socket: path.posix.normalize(text) };
  const { name, ipv6, port } = HOST_AND_PORT.exec(text)?.groups ?? {};
  const host = hostOf(name, ipv6);
  if (host === undefined) return undefined;
  if (port === undefined) return { host };
  return Number(port) >= 1 && Number(port) <= 65535 ? { host, port: Number(port) } : undefined;
}

function formatAddress(address: Address): string {
  if ('socket' in address) return address.socket;
  const host = address.host.includes(':') ? `[${address.host}]` : address.host;
  return address.port === undefined ? host : `${host}:${address.port}`;
}

/** The spelling of an address that is stored and compared. Throws if the text is not an address. */
export function normalAddress(text: string): string {
  const address = parseAddress(text);
  if (address) return formatAddress(address);
  throw new UserError(
    `${JSON.stringify(text)} is not an address. Give HOST:PORT, [IPV6]:PORT, a HOST alone for all its ports, or the absolute path of a socket file. A port is a number from 1 to 65535.`,
  );
}

const fileOf = ({ commonDir }: Clone): string => path.join(commonDir, 'probative', 'access.json');

/** Returns undefined if the file is damaged or was written by a later release. */
function readPermissions(clone: Clone): Permissions | undefined {
  if (!existsSync(fileOf(clone))) return { version: 1, addresses: [] };
  const stored = parseJson(readText(fileOf(clone))) as Partial<Permissions> | null | undefined;
  if (stored?.version !== 1 || !Array.isArray(stored.addresses)) return undefined;
  const isValid = stored.addresses.every((text) => typeof text === 'string' && parseAddress(text));
  return isValid ? (stored as Permissions) : undefined;
}

/** Says why nothing is allowed, if the cause is a file that can't be read. */
export function accessFileProblem(clone: Clone): string | undefined {
  if (readPermissions(clone)) return undefined;
  return `${fileOf(clone)} is damaged or was written by a later release, so it allows nothing. Update Probative, or delete the file and grant access again.`;
}

async function updatePermissions(clone: Clone, change: (old: Permissions) => Permissions): Promise<void> {
  const release = await lock(path.join(path.dirname(fileOf(clone)), 'access-lock'));
  try {
    const old = readPermissions(clone);
    if (!old) throw new UserError(accessFileProblem(clone));
    writeAtomically(fileOf(clone), `${JSON.stringify(change(old), undefined, 2)}\n`);
  } finally {
    release();
  }
}

/** The addresses that the user has granted for this clone, in their normal spelling. */
export function grantedAddresses(clone: Clone): string[] {
  return readPermissions(clone)?.addresses ?? [];
}

/** Grants all the addresses, or none if one of them is not valid. */
export async function grantAccess(clone: Clone, addresses: string[]): Promise<void> {
  const added = addresses.map(normalAddress);
  await updatePermissions(clone, (old) => ({
    ...old,
    addresses: [...new Set([...old.addresses, ...added])],
  }));
}

/** Removes all the grants, or none if one of them does not exist. */
export async function removeAccess(clone: Clone, addresses: string[]): Promise<void> {
  const removed = addresses.map(normalAddress);
  await updatePermissions(clone, (old) => {
    const unknown = removed.find((address) => !old.addresses.includes(address));
    if (unknown) throw new UserError(`${unknown} has no grant. "probative access" lists the grants.`);
    return { ...old, addresses: old.addresses.filter((address) => !removed.includes(address)) };
  });
}

/** Whether replays may start unasked where there is no barrier. Returns undefined if the user has not chosen. */
export function allowsWithoutBarrier(clone: Clone): boolean | undefined {
  const choice = readPermissions(clone)?.withoutBarrier;
  return typeof choice === 'boolean' ? choice : undefined;
}

export async function setWithoutBarrier(clone: Clone, isAllowed: boolean): Promise<void> {
  await updatePermissions(clone, (old) => ({ ...old, withoutBarrier: isAllowed }));
}
