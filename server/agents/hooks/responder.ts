// The launcher loads this for a hook call that takes work. Each handler is loaded on demand, as its libraries are large.
import { existsSync, realpathSync } from 'node:fs';
import path from 'node:path';
import { alikeStates, snapshotCode } from '../../checks/code-state';
import type { Check } from '../../ledger/records';
import { listUnstaged } from '../../project/snapshot';
import { ObjectStore } from '../../project/store';
import type { HookWork, Request } from '../call';
import type { AfterCommand, Notice, Reply, Stop } from '../formats/format';
import { noteHeard } from '../heard';
import { askBeforeGrant } from './access';
import { leadingCd, onBackgroundEnd, onCommandEnd, onCommandStart } from './commands';
import { Conversation } from './conversation';
import { isRepeatedCall } from './repeated-calls';
import { repositoryAt } from './repository';
import { shellOf } from './shell';
import { onPrompt } from './task';
import { filesJustWritten } from './written-files';
import { isIdleLine } from '../idle-lines';
import { Mailbox, workTreeOf } from '../mailbox';

interface Place {
  /** Absent outside a repository. */
  conversation?: Conversation;
  cwd: string;
}

/** The check that a call has recorded in each work tree, which spares its messages a second snapshot. */
type JustRecorded = Map<string, Check>;

/** The conversation in the work tree around a folder, which may be a linked one. */
async function conversationAt(
  folder: string,
  here: Place,
  { call }: Request,
): Promise<Conversation | undefined> {
  const home = here.conversation;
  if (workTreeOf(folder) === home?.repository.root) return home;
  const repository = await repositoryAt(folder);
  return repository && (home?.reachInto(repository) ?? new Conversation(repository, call.session));
}

/** A line may begin by entering another repository. */
async function placeOfLine(line: string, here: Place, request: Request): Promise<Place & { line: string }> {
  const entered = leadingCd(line, here.cwd);
  const conversation = entered && (await conversationAt(entered.folder, here, request));
  return entered && conversation && conversation !== here.conversation
    ? { conversation, cwd: entered.folder, line: entered.rest }
    : { ...here, line };
}

async function beforeCommand(lines: string[], here: Place, request: Request): Promise<Reply | undefined> {
  const { judgeInstalls } = await import('./dependencies');
  const places = await Promise.all(lines.map((line) => placeOfLine(line, here, request)));
  const replies = await Promise.all(
    places.map(({ conversation, cwd, line }) =>
      judgeInstalls(conversation?.repository.root ?? cwd, line, cwd),
    ),
  );
  const denial = replies.find((reply) => reply?.kind === 'deny');
  if (denial) return denial;
  const shell = shellOf(request.format.id, request.payload);
  for (const { conversation, cwd, line } of places)
    if (conversation) await onCommandStart(conversation, { line, cwd, shell });
  const questions = [lines.map(askBeforeGrant).find(Boolean), replies.find(Boolean)].filter(
    (reply) => reply !== undefined,
  );
  return questions[0] && { ...questions[0], text: questions.map(({ text }) => text).join('\n') };
}

async function afterEdit(files: string[], { conversation, cwd }: Place): Promise<Reply | undefined> {
  if (files.length === 0) return undefined;
  const { onEdit } = await import('./dependencies');
  return onEdit(conversation, conversation?.repository.root ?? cwd, files);
}

async function afterCommand(
  action: AfterCommand,
  here: Place,
  request: Request,
  justRecorded: JustRecorded,
): Promise<Reply | undefined> {
  const { call, format, payload, startedAt } = request;
  const follow = async (typed: string): Promise<Reply | undefined> => {
    const { line, ...place } = await placeOfLine(typed, here, request);
    const { conversation, cwd } = place;
    const mailbox = Mailbox.around(call.cwd, call.session) ?? Mailbox.around(cwd, call.session);
    if (!conversation || !mailbox) return undefined;
    const home = here.conversation ?? conversation;
    const unstaged = listUnstaged(conversation.store);
    const seen = { cwd, mailbox, home, unstaged, shell: shellOf(format.id, payload), source: format.id };
    const written = unstaged.listing.then((listing) =>
      filesJustWritten(conversation, listing, startedAt - (action.duration ?? Infinity)),
    );
    const [reply, check] = await Promise.all([
      written.then((files) => afterEdit(files, place)),
      isIdleLine(line) ? undefined : onCommandEnd(conversation, line, action, seen),
    ]);
    if (check) justRecorded.set(conversation.repository.root, check);
    return reply;
  };
  return (await Promise.all(action.lines.map(follow))).find(Boolean);
}

/** The conversation where it was started, and in each other work tree that it has worked in. */
async function everywhere(home: Conversation): Promise<Conversation[]> {
  const others = await Promise.all((home.task.elsewhere ?? []).map(repositoryAt));
  return [home, ...others.flatMap((repository) => (repository ? new Conversation(repository, home.id) : []))];
}

async function afterNotice({ ended }: Notice, home: Conversation): Promise<undefined> {
  const endings = (await everywhere(home)).flatMap((conversation) =>
    ended.map((each) => onBackgroundEnd(conversation, each)),
  );
  await Promise.all(endings);
}

async function atStop(
  action: Stop,
  home: Conversation,
  { call, format, payload, startedAt }: Request,
): Promise<Reply | undefined> {
  const { onStop } = await import('./stop');
  const stop = { ...action, lastMessage: action.lastMessage ?? (await format.lastMessageOf?.(payload)) };
  const replies = await Promise.all(
    (await everywhere(home)).map((each) =>
      onStop(each, stop, { agent: format.id, startedAt }, each === home ? undefined : each.repository.root),
    ),
  );
  const [first, ...others] = replies.filter((reply): reply is Reply => reply?.kind === 'hold');
  const summaries = replies.flatMap((reply) => reply?.text ?? []);
  if (!first) return summaries.length > 0 ? { kind: 'notify', text: summaries.join('\n') } : undefined;
  // The reason says all that a waiting verdict would.
  Mailbox.around(call.cwd, call.session)?.clear();
  return { ...first, text: [first, ...others].map(({ text }) => text).join('\n') };
}

async function codeAt(root: string, wanted: string[], known: Check | undefined): Promise<string[]> {
  const repository = await repositoryAt(root);
  if (!repository) return [];
  const store = new ObjectStore(repository);
  const now = known ? { ...known, snapshot: { ...known.snapshot, unstored: [] } } : await snapshotCode(store);
  const isSettled = now.alike !== undefined || wanted.every((code) => code === now.code);
  const { alike = [] } = isSettled ? now : await alikeStates(store, now);
  return [now.code, ...alike];
}

async function respond(request: Request, justRecorded: JustRecorded): Promise<Reply | undefined> {
  const { format, payload, call } = request;
  const { action } = call;
  const folder = path.resolve(call.cwd, format.directoryOf?.(payload) ?? '');
  if (!existsSync(folder)) return undefined;
  const cwd = realpathSync.native(folder);
  const repository = await repositoryAt(cwd);
  if (repository && isRepeatedCall(repository, request)) return undefined;
  if (repository) noteHeard(repository, format.id);
  const conversation = repository && new Conversation(repository, call.session);
  const here = { cwd, conversation };

  switch (action.kind) {
    case 'before-command':
      return beforeCommand(action.lines, here, request);
    case 'after-command':
      return afterCommand(action, here, request, justRecorded);
    case 'edit': {
      const files = action.files.map((file) => path.resolve(cwd, file));
      const owner = await conversationAt(path.dirname(files[0] ?? cwd), here, request);
      return afterEdit(files, { cwd, conversation: owner ?? conversation });
    }
    case 'prompt':
      // What waits is about the last turn. The reason for a hold stays, for an agent that can't be held.
      if (!conversation?.task.isHeld) Mailbox.around(call.cwd, call.session)?.clear();
      if (conversation) await onPrompt(conversation, action.text);
      return undefined;
    case 'notice':
      return conversation && afterNotice(action, conversation);
    case 'stop':
      return conversation && atStop(action, conversation, request);
    case 'other':
      return undefined;
  }
}

export function workFor(request: Request): HookWork {
  const justRecorded: JustRecorded = new Map();
  return {
    respond: () => respond(request, justRecorded),
    codeAt: (root, wanted) => codeAt(root, wanted, justRecorded.get(root)),
  };
}
