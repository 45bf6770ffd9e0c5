// What a grant of access means for the checks that were refused an address.
import path from 'node:path';
import { Ledger } from '../ledger/ledger';
import type { Check } from '../ledger/records';
import { namesIn } from '../platform/files';
import { grantAccess, normalAddress, parseAddress } from '../project/access';
import type { Repository } from '../project/repository';

/** A grant of a host alone covers all its ports. */
function covers(grant: string, refused: string): boolean {
  const [granted, wanted] = [parseAddress(grant), parseAddress(refused)];
  if (!granted || !wanted || 'socket' in granted || 'socket' in wanted) return grant === refused;
  return granted.host === wanted.host && (granted.port === undefined || granted.port === wanted.port);
}

/** The addresses that the check needs, and that none of these grants covers. */
export function ungrantedAddresses({ needsAccess = [] }: Check, grants: string[]): string[] {
  return needsAccess.filter((address) => !grants.some((grant) => covers(grant, address)));
}

function ledgersOfClone({ commonDir }: Repository): Ledger[] {
  const linked = path.join(commonDir, 'worktrees');
  return [commonDir, ...namesIn(linked).map((name) => path.join(linked, name))].map(
    (gitDir) => new Ledger({ stateDir: path.join(gitDir, 'probative') }),
  );
}

/** Grants the addresses, and withdraws each verdict that was inconclusive without them, in all work trees. */
export async function grantAndOutdate(repository: Repository, addresses: string[]): Promise<void> {
  const grants = addresses.map(normalAddress);
  await grantAccess(repository, grants);
  for (const ledger of ledgersOfClone(repository)) {
    for (const check of ledger.checks()) {
      const isOpened = ungrantedAddresses(check, grants).length < (check.needsAccess?.length ?? 0);
      if (isOpened && check.state === 'done' && check.verdict === 'inconclusive')
        ledger.setProgress(check.id, {
          state: 'listed',
          reason: 'It was refused an address that has been granted since, and has to be replayed again.',
        });
    }
  }
}
