import { formatStatus, statusJson } from '../../checks/listing';
import { CheckService } from '../../checks/service';
import { UserError } from '../../platform/errors';
import { openRepository } from '../../project/repository';
import { EXIT, printJson, readArguments } from '../command';

export const help = `Usage: probative status [--json]

Lists the latest checks that the editor, the agents' hooks and "probative check" have recorded, and gives
the account of the present change: whether a test backs it, its findings, its base and the next step.
It runs no test, and exits with 0.

  --json   Print one JSON object.`;

export async function run(args: string[]): Promise<number> {
  const { values, positionals, rest } = readArguments(args, { json: { type: 'boolean' } });
  if (positionals.length + rest.length > 0) throw new UserError('"probative status" takes no arguments.');
  const service = new CheckService(await openRepository(process.cwd()));
  const status = await service.overview({ limit: values.json ? undefined : 15 });
  if (values.json) printJson(statusJson(status));
  else process.stdout.write(formatStatus(status));
  return EXIT.ok;
}
