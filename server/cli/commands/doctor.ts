import { messageOf, UserError } from '../../platform/errors';
import { plainText } from '../../platform/text';
import { openRepository } from '../../project/repository';
import { EXIT, printJson, readArguments } from '../command';
import type { Diagnosis } from '../doctor/diagnosis';
import { diagnoseHooks } from '../doctor/hooks';
import { diagnoseGit, diagnoseRegistries, diagnoseRunner, diagnoseSandbox } from '../doctor/project';
import { diagnoseReplay } from '../doctor/replay';

export const help = `Usage: probative doctor [--json]

Checks what Probative needs in this project: git, the test runner, the barrier, the grants, the
registries and each agent's hooks. It replays a small project of its own, and runs none of your tests.
Exit status: 1 for a fault, else 0.`;

/** An error that we raise for users names its own remedy. */
async function attempt(
  topic: string,
  diagnose: () => Diagnosis[] | Promise<Diagnosis[]>,
): Promise<Diagnosis[]> {
  try {
    return await diagnose();
  } catch (error) {
    return [{ topic, state: 'fault', text: messageOf(error) }];
  }
}

async function diagnoseAll(): Promise<Diagnosis[]> {
  const repository = await openRepository('.');
  const parts = await Promise.all([
    attempt('git', () => diagnoseGit(repository)),
    attempt('runner', () => diagnoseRunner(repository)),
    attempt('sandbox', () => diagnoseSandbox(repository)),
    attempt('replay', diagnoseReplay),
    attempt('registry', () => diagnoseRegistries(repository.root)),
    attempt('hooks', () => diagnoseHooks(repository)),
  ]);
  return parts.flat();
}

export async function run(args: string[]): Promise<number> {
  const { values, positionals, rest } = readArguments(args, { json: { type: 'boolean' } });
  if (positionals.length + rest.length > 0) throw new UserError('"probative doctor" takes no arguments.');
  const checks = await attempt('git', diagnoseAll);
  const lines = checks.flatMap(({ topic, state, text, remedy }) => [
    `${state.padEnd(9)}${topic.padEnd(10)}${text}`,
    ...(remedy ? [' '.repeat(19) + remedy] : []),
  ]);
  if (values.json) printJson({ checks });
  else process.stdout.write(`${plainText(lines.join('\n'))}\n`);
  return checks.some(({ state }) => state === 'fault') ? EXIT.refused : EXIT.ok;
}
