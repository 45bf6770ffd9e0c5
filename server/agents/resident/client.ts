// Has the session's resident process do a hook's work. Whenever that gives no answer, the hook does the work itself.
import { mkdirSync, rmSync, statSync } from 'node:fs';
import { connect } from 'node:net';
import path from 'node:path';
import { assetPath, socketPath } from '../../platform/paths';
import type { HookWork, Request } from '../call';
import { workTreeOf } from '../mailbox';
import { messagesFrom, send, type Answer, type Question } from './messages';
import type { ResidentJob } from './server';

/** Milliseconds after which a resident process that has not greeted the hook counts as stuck. */
const GREETING_LIMIT = 500;

/** Asks one question. Returns undefined if the resident process has gone. */
type Ask = (question: Question) => Promise<Answer | undefined>;

/** Loads the program into the hook's own process, and starts the resident process that `missing` describes. */
export type OwnWork = (missing?: ResidentJob) => Promise<HookWork>;

/** Describes this hook's Node.js, build and environment. A resident process serves only hooks that match its own. */
function callerOf(): string {
  const program = assetPath('program.cjs');
  return JSON.stringify([
    process.execPath,
    program,
    statSync(program).ctimeMs,
    Object.entries(process.env).sort(),
  ]);
}

/** Returns undefined outside a repository, and on a system that has no place for the socket. */
function jobFor({ hook, call }: Request): ResidentJob | undefined {
  const root = workTreeOf(call.cwd);
  // A weak hash is enough, since two sessions can share a socket. Loading node:crypto would slow every hook.
  const words = Buffer.from(JSON.stringify([hook, call.session, root]));
  const address = socketPath(words.reduce((hash, byte) => (hash * 31 + byte) >>> 0, 0).toString(16));
  return root && address ? { root, address, caller: callerOf() } : undefined;
}

/** Returns `missing` if a resident process should be started, and undefined if it is busy or not worth starting. */
async function connectTo(
  { address, caller }: ResidentJob,
  { hook, payload, call, startedAt }: Request,
): Promise<Ask | 'missing' | undefined> {
  const socket = connect(address);
  const messages = messagesFrom(socket);
  const limit = setTimeout(() => socket.destroy(), GREETING_LIMIT);
  try {
    if ((await messages.next()).done) return undefined;
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    // A process that was killed has left its socket behind.
    if (code === 'ECONNREFUSED') rmSync(address, { force: true });
    else if (code !== 'ENOENT') return undefined;
    if (call.action.kind === 'stop') return undefined;
    // The hook makes the folder. The resident process starts later, when the cache may have been deleted.
    mkdirSync(path.dirname(address), { recursive: true, mode: 0o700 });
    return 'missing';
  } finally {
    clearTimeout(limit);
  }
  send(socket, { hook, payload, call, startedAt, caller });
  return async (question) => {
    send(socket, question);
    return (await messages.next().catch(() => undefined))?.value as Answer | undefined;
  };
}

export async function workOfResident(request: Request, ownWork: OwnWork): Promise<HookWork> {
  const job = jobFor(request);
  const ask = job && (await connectTo(job, request).catch(() => undefined));
  if (typeof ask !== 'function') return ownWork(ask === 'missing' ? job : undefined);

  let own: Promise<HookWork> | undefined;
  const answer = async <T>(question: Question, inOwnProcess: (work: HookWork) => Promise<T>): Promise<T> => {
    const answered = own ? undefined : await ask(question);
    if (answered?.error !== undefined) throw new Error(answered.error);
    return answered ? (answered.value as T) : inOwnProcess(await (own ??= ownWork()));
  };
  return {
    respond: () => answer(['respond'], (work) => work.respond()),
    codeAt: (root, wanted) => answer(['codeAt', root, wanted], (work) => work.codeAt(root, wanted)),
  };
}
