import { AGENT_IDS } from '../../agents/formats';
import { EXIT } from '../command';

export const help = `Usage: probative hook AGENT

Answers one hook call of a coding agent: its JSON on standard input, the answer on standard output.
"probative init AGENT" sets the agent up to call it. It always exits with 0.

AGENT is one of: ${AGENT_IDS.join(', ')}.`;

/** The launcher answers every well-formed call. Agents read status 2 as a refusal, so even wrong usage exits with 0. */
export function run(): Promise<number> {
  process.stderr.write(`probative: Name one agent, and nothing else.\n\n${help}\n`);
  return Promise.resolve(EXIT.ok);
}
