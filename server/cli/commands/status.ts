import { formatStatus, statusJson } from '../../checks/listing';
import { assessmentMarkdown, taskMarkdown } from '../../checks/markdown';
import { CheckService } from '../../checks/service';
import { recentTasks } from '../../checks/task-summary';
import { UserError } from '../../platform/errors';
import { openRepository } from '../../project/repository';
import { EXIT, printJson, readArguments } from '../command';

export const help = `Usage: probative status [--json | --markdown]

Lists the latest checks that the editor, the agents' hooks and "probative check" have recorded, and gives
the state of the present change: whether a test backs it, its findings, where it began and the next step.
It also prints the summaries of the agents' tasks of the last 24 hours. It runs no test, and exits with 0.

  --json       Print one JSON object.
  --markdown   Print that state and the summaries for a pull request.`;

export async function run(args: string[]): Promise<number> {
  const { values, positionals, rest } = readArguments(args, {
    json: { type: 'boolean' },
    markdown: { type: 'boolean' },
  });
  if (positionals.length + rest.length > 0) throw new UserError('"probative status" takes no arguments.');
  if (values.json && values.markdown) throw new UserError('Give only one of --json and --markdown.');
  const service = new CheckService(await openRepository(process.cwd()));
  const tasks = recentTasks(service.ledger);
  const status = { ...(await service.overview({ limit: values.json ? undefined : 15 })), tasks };
  if (values.json) printJson(statusJson(status));
  else if (values.markdown)
    process.stdout.write(assessmentMarkdown(status) + tasks.map(taskMarkdown).join(''));
  else process.stdout.write(formatStatus(status));
  return EXIT.ok;
}
