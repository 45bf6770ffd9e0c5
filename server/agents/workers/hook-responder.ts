// The launcher loads this for a hook call that takes work. Each handler is loaded on demand, as its libraries are large.
import { existsSync, realpathSync } from 'node:fs';
import path from 'node:path';
import { findRepository, type Repository } from '../../project/repository';
import type { Request } from '../call';
import type { AfterCommand, Reply } from '../formats/format';
import { leadingCd, onCommandEnd, onCommandStart } from '../hooks/commands';
import { isRepeatedCall } from '../hooks/cross-loading';
import { onPrompt } from '../hooks/prompt';
import { Conversation } from '../hooks/session';
import { shellOf } from '../hooks/shell';
import { isIdleLine } from '../idle-lines';
import { Mailbox } from '../mailbox';

interface Place {
  repository?: Repository;
  cwd: string;
}

/** A line may begin by entering another repository, such as a linked work tree. */
async function placeOfLine(line: string, here: Place): Promise<Place & { line: string }> {
  const entered = leadingCd(line, here.cwd);
  const repository = entered && (await findRepository(entered.folder));
  return entered && repository && repository.root !== here.repository?.root
    ? { repository, cwd: entered.folder, line: entered.rest }
    : { ...here, line };
}

async function beforeCommand(
  lines: string[],
  here: Place,
  { call, format, payload }: Request,
): Promise<Reply | undefined> {
  const { judgeInstalls } = await import('../hooks/dependencies');
  const places = await Promise.all(lines.map((line) => placeOfLine(line, here)));
  const replies = await Promise.all(
    places.map(({ repository, cwd, line }) => judgeInstalls(repository?.root ?? cwd, line, cwd)),
  );
  const denial = replies.find((reply) => reply?.kind === 'deny');
  if (denial) return denial;
  for (const { repository, cwd, line } of places) {
    if (repository)
      await onCommandStart(new Conversation(repository, call.session), {
        line,
        cwd,
        shell: shellOf(format.id, payload),
      });
  }
  return replies.find(Boolean);
}

async function afterCommand(
  action: AfterCommand,
  here: Place,
  { call, format, payload }: Request,
): Promise<void> {
  const record = async (typed: string): Promise<void> => {
    const { repository, line, cwd } = await placeOfLine(typed, here);
    const mailbox = Mailbox.around(call.cwd, call.session) ?? Mailbox.around(cwd, call.session);
    if (repository && mailbox)
      await onCommandEnd(new Conversation(repository, call.session), line, action, {
        cwd,
        shell: shellOf(format.id, payload),
        source: format.id,
        mailbox,
      });
  };
  await Promise.all(action.lines.filter((line) => !isIdleLine(line)).map(record));
}

export async function respond(request: Request): Promise<Reply | undefined> {
  const { format, payload, call } = request;
  const { action } = call;
  const folder = path.resolve(call.cwd, format.directoryOf?.(payload) ?? '');
  if (!existsSync(folder)) return undefined;
  const cwd = realpathSync.native(folder);
  const here = { cwd, repository: await findRepository(cwd) };
  if (here.repository && isRepeatedCall(here.repository, request)) return undefined;
  const session = here.repository && new Conversation(here.repository, call.session);

  switch (action.kind) {
    case 'before-command':
      return beforeCommand(action.lines, here, request);
    case 'after-command':
      await afterCommand(action, here, request);
      return undefined;
    case 'edit': {
      const { onEdit } = await import('../hooks/dependencies');
      const files = action.files.map((file) => path.resolve(cwd, file));
      return onEdit(session, here.repository?.root ?? cwd, files);
    }
    case 'prompt':
      if (session) await onPrompt(session, action.text);
      return undefined;
    case 'stop': {
      const { onStop } = await import('../hooks/stop');
      const reply = session && (await onStop(session, action, format.id));
      // The reason says all that a waiting verdict would.
      if (reply) Mailbox.around(call.cwd, call.session)?.take();
      return reply;
    }
    case 'other':
      return undefined;
  }
}
