import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { formatOfCaller } from './formats';
import { fieldsOf, folderOf } from './formats/fields';
import type { AgentId, HookCall, HookFormat, HookOrigin, Payload, Reply } from './formats/format';
import { mayWriteFiles, needsNoPreparation } from './idle-lines';
import { LONGEST_TEXT, Mailbox, workTreeOf } from './mailbox';
import { untilRecorded, whileRecording } from './prompt-order';

export interface InstalledHook {
  /** The agent whose settings hold the hook. Another may be running it. */
  agent: AgentId;
  origin?: HookOrigin;
}

/** A call that takes work to answer. */
export interface Request {
  hook: InstalledHook;
  format: HookFormat;
  payload: Payload;
  call: HookCall;
  /** When the agent started the hook, in milliseconds since 1970. */
  startedAt: number;
}

/** The parts of answering one request that are too slow to load for every call. */
export interface HookWork {
  respond(): Promise<Reply | undefined>;
  /** The present code, and the earlier states whose facts hold for it, unless it is all that is `wanted`. */
  codeAt(root: string, wanted: string[]): Promise<string[]>;
}

/** It is called only for a request that takes work, and then once. */
export type WorkFor = (request: Request) => Promise<HookWork>;

function needsWork({ action }: HookCall): boolean {
  if (action.kind === 'before-command') return !action.lines.every(needsNoPreparation);
  if (action.kind === 'after-command') return action.lines.some(mayWriteFiles);
  return action.kind === 'edit' ? action.files.length > 0 : action.kind !== 'other';
}

/** An idle line can bring earlier code back too, as `git stash pop` does. */
function mayHaveChangedCode({ action }: HookCall): boolean {
  if (action.kind !== 'after-command') return action.kind !== 'before-command';
  return action.lines.some(
    (line) => mayWriteFiles(line) || /\b(rm|git(?! +(diff|grep|log|show|status)\b))\s/.test(line),
  );
}

/** The hook for subfolders stands in the user's settings, so it is called in every project. */
function isAddressed({ agent, origin }: InstalledHook, payload: Payload): boolean {
  if (origin !== 'subfolders') return true;
  const started = folderOf(payload.cwd);
  const root = workTreeOf(started) ?? started;
  const settings = path.join(root, `.${agent}`, 'settings.json');
  return (
    root !== started && existsSync(settings) && readFileSync(settings, 'utf8').includes(` hook ${agent}`)
  );
}

async function replyTo({ call, format }: Request, work: () => Promise<HookWork>): Promise<Reply | undefined> {
  const folder = format.outrunsPrompt && Mailbox.around(call.cwd, call.session)?.folder;
  if (folder && call.action.kind === 'prompt')
    return whileRecording(folder, async () => (await work()).respond());
  if (folder) await untilRecorded(folder);
  return needsWork(call) ? (await work()).respond() : undefined;
}

/** Adds the waiting messages to a reply. If this call's answer does not reach the agent, the reply is queued instead. */
async function withMail(
  reply: Reply | undefined,
  { call, format }: Request,
  work: () => Promise<HookWork>,
): Promise<Reply | undefined> {
  if (reply?.kind === 'notify') return format.notifiesUser ? reply : undefined;
  if (reply?.kind === 'deny' || (reply?.kind === 'hold' && !format.ignoresHold)) return reply;
  const mailbox = Mailbox.around(call.cwd, call.session);
  if (!call.isHeard) {
    if (reply) mailbox?.post(`${reply.kind}-${Date.now()}`, reply.text, { about: reply.about });
    return reply?.kind === 'tell' ? undefined : reply;
  }
  if (reply?.kind === 'ask') return reply;
  const present: Record<string, string[] | undefined> = {};
  const subjects = mailbox?.subjects(mayHaveChangedCode(call)) ?? [];
  const codes = subjects.map(({ code }) => code);
  for (const { root } of subjects) present[root] ??= await (await work()).codeAt(root, codes);
  // What this very call found comes first, and no message is ever cut short.
  const texts = [
    reply?.text,
    ...(mailbox?.take(present, LONGEST_TEXT - (reply?.text.length ?? 0)) ?? []),
  ].filter(Boolean);
  return texts.length > 0 ? { kind: 'tell', text: texts.join('\n') } : undefined;
}

/** `probative doctor` sends this field through an agent's hook command, and expects it back. */
export const ECHO_FIELD = 'probative_echo';

/** What to print for one hook call. Whatever goes wrong, the agent goes on. */
export async function answerHook(hook: InstalledHook, input: string, workFor: WorkFor): Promise<string> {
  const payload = fieldsOf(input.trim());
  const format = formatOfCaller(hook.agent, payload);
  if (ECHO_FIELD in payload) return `${JSON.stringify({ [ECHO_FIELD]: payload[ECHO_FIELD] })}\n`;
  let answers = format.silence ? [format.silence] : [];
  try {
    if (input.trim() === '') throw new Error('The hook got no input, so it did nothing.');
    // A replayed test suite may itself drive an agent.
    const isWanted = process.env.PROBATIVE_REPLAY !== '1' && isAddressed(hook, payload);
    const read = isWanted ? format.read(payload) : undefined;
    if (read) {
      const call = { ...read, session: `${format.id}-${read.session}` };
      const request = { hook, format, payload, call, startedAt: Date.now() - process.uptime() * 1000 };
      let loading: Promise<HookWork> | undefined;
      const work = (): Promise<HookWork> => (loading ??= workFor(request));
      const reply = await withMail(await replyTo(request, work), request, work);
      if (reply) answers = [...(format.prefaceOf?.(reply, payload) ?? []), format.write(reply, payload)];
    }
  } catch (error) {
    process.stderr.write(`probative: ${error instanceof Error ? error.message : String(error)}\n`);
  }
  return answers.map((answer) => `${JSON.stringify(answer)}\n`).join('');
}
