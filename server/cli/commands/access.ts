import { grantAndOutdate } from '../../checks/grants';
import { UserError } from '../../platform/errors';
import {
  accessFileProblem,
  allowsWithoutBarrier,
  grantedAddresses,
  normalAddress,
  removeAccess,
  setWithoutBarrier,
} from '../../project/access';
import { openRepository, type Repository } from '../../project/repository';
import { grantWarning, NO_BARRIER_WARNING } from '../../protocol/access';
import { EXIT, printJson, readArguments } from '../command';

export const help = `Usage: probative access [--remove] [--without-barrier] [--json] [ADDRESS...]

Replays are isolated, and reach only the servers that they start. This lets the tests of this clone use a
service, such as a database, in all its work trees. Old and altered code will use it too, so grant only a
service whose data you can lose. A grant covers known test runners, and never scripts.
With no ADDRESS, it lists the grants.

An ADDRESS is HOST:PORT, [IPV6]:PORT, a HOST alone for all its ports, or the absolute path of a socket file.

  --remove            Take the grant back.
  --without-barrier   Let hooks and the editor replay tests unasked on a system that can't isolate them.
  --json              Print the grants as one JSON object.`;

function listing(repository: Repository): string[] {
  const grants = grantedAddresses(repository);
  return [
    ...(grants.length > 0 ? grants : ['No address is granted.']),
    ...(allowsWithoutBarrier(repository) ? ['Tests are replayed unasked even without a barrier.'] : []),
  ];
}

/** Returns what to tell the user. */
async function grant(
  repository: Repository,
  addresses: string[],
  withoutBarrier: boolean,
): Promise<string[]> {
  const lines: string[] = [];
  if (addresses.length > 0) {
    await grantAndOutdate(repository, addresses);
    lines.push(`Granted. ${grantWarning(addresses)}`, 'Run the tests again to get a verdict.');
  }
  if (withoutBarrier) {
    await setWithoutBarrier(repository, true);
    lines.push(`Tests of this clone are now replayed unasked even without a barrier. ${NO_BARRIER_WARNING}`);
  }
  return [...lines, 'The same command with --remove takes this back.'];
}

/** Returns what to tell the user. */
async function takeBack(
  repository: Repository,
  addresses: string[],
  withoutBarrier: boolean,
): Promise<string[]> {
  const lines: string[] = [];
  if (addresses.length > 0) {
    await removeAccess(repository, addresses);
    lines.push(`Removed the grant for ${addresses.join(', ')}.`);
  }
  if (withoutBarrier) {
    await setWithoutBarrier(repository, false);
    lines.push('Without a barrier, tests of this clone are now replayed only on request.');
  }
  return lines;
}

export async function run(args: string[]): Promise<number> {
  const { values, positionals, rest } = readArguments(args, {
    remove: { type: 'boolean' },
    'without-barrier': { type: 'boolean' },
    json: { type: 'boolean' },
  });
  const addresses = [...positionals, ...rest].map(normalAddress);
  const withoutBarrier = values['without-barrier'] ?? false;
  const isChange = addresses.length > 0 || withoutBarrier;
  if (values.remove && !isChange)
    throw new UserError('Name the address to remove. "probative access" lists the grants.');
  // Otherwise a test, or a line that an agent has replayed, could grant itself access where there is no barrier.
  if (isChange && process.env.PROBATIVE_REPLAY === '1')
    throw new UserError('Access cannot be changed from inside a replay.');
  const repository = await openRepository(process.cwd());
  const problem = accessFileProblem(repository);
  if (problem) throw new UserError(problem);

  const change = values.remove ? takeBack : grant;
  const lines = isChange ? await change(repository, addresses, withoutBarrier) : listing(repository);
  if (values.json)
    printJson({
      addresses: grantedAddresses(repository),
      withoutBarrier: allowsWithoutBarrier(repository) ?? false,
    });
  else process.stdout.write(`${lines.join('\n')}\n`);
  return EXIT.ok;
}
