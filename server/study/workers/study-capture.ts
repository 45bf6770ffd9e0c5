// Runs inside an agent's hook or a shim, and reports one command to the study.
import path from 'node:path';
import type { Request } from '../../agents/call';
import { isAgentId } from '../../agents/formats';
import type { Reply } from '../../agents/formats/format';
import { Mailbox } from '../../agents/mailbox';
import { serveHook } from '../../agents/stdio';
import { quote } from '../../shell/words';
import { Channel } from '../capture/channel';

async function respond(channel: Channel, { call, format, payload }: Request): Promise<Reply | undefined> {
  const { action } = call;
  if (action.kind !== 'before-command' && action.kind !== 'after-command') return undefined;
  const cwd = path.resolve(call.cwd, format.directoryOf?.(payload) ?? '');
  const mailbox = Mailbox.around(call.cwd, call.session)?.folder ?? path.join(channel.folder, 'unheard');
  if (action.kind === 'before-command') {
    for (const line of action.lines) await channel.ask({ moment: 'start', line, cwd, mailbox });
    return undefined;
  }
  const { exitCode, lines } = action;
  const answers = await Promise.all(
    lines.map((line) => channel.ask({ moment: 'end', line, cwd, mailbox, exitCode })),
  );
  const text = answers.filter(Boolean).join('\n');
  return text ? { kind: 'tell', text } : undefined;
}

/** The arguments are `hook AGENT`, or from a shim `start PROGRAM…` and `STATUS PROGRAM…`. */
export async function capture(folder: string): Promise<void> {
  const channel = new Channel(folder);
  const [mode, ...words] = process.argv.slice(2);
  if (mode === 'hook' && isAgentId(words[0]))
    return serveHook({ agent: words[0] }, (request) =>
      Promise.resolve({ respond: () => respond(channel, request), codeAt: () => Promise.resolve([]) }),
    );

  const { ELECTRON_RUN_AS_NODE, ...env } = process.env;
  const seen = { line: words.map(quote).join(' '), cwd: process.cwd(), env };
  if (mode === 'start') {
    process.exitCode = (await channel.ask({ ...seen, moment: 'start' })) ? 0 : 1;
  } else {
    const feedback = await channel.ask({ ...seen, moment: 'end', exitCode: Number(mode) });
    if (feedback) process.stdout.write(`${feedback}\n`);
  }
}
