import { formatOfCaller } from './formats';
import { fieldsOf } from './formats/fields';
import type { AgentId, HookCall, HookFormat, Payload, Reply } from './formats/format';
import { isIdleLine } from './idle-lines';
import { Mailbox } from './mailbox';

/** A call that takes work to answer. */
export interface Request {
  /** The agent whose settings hold the hook. Another may be running it. */
  hook: AgentId;
  format: HookFormat;
  payload: Payload;
  call: HookCall;
}

export type Responder = (request: Request) => Promise<Reply | undefined>;

/** Agents cut longer context short, some at 10 KB. */
const LONGEST_TEXT = 3000;

function needsWork({ action }: HookCall): boolean {
  if (action.kind === 'before-command' || action.kind === 'after-command')
    return !action.lines.every(isIdleLine);
  return action.kind === 'edit' ? action.files.length > 0 : action.kind !== 'other';
}

/** Adds what is waiting for the agent, or keeps for later what it would not hear now. */
function withMail(reply: Reply | undefined, { call, format }: Request): Reply | undefined {
  if (reply?.kind === 'deny' || (reply?.kind === 'hold' && !format.ignoresHold)) return reply;
  const mailbox = Mailbox.around(call.cwd, call.session);
  if (!call.isHeard) {
    if (reply) mailbox?.post(`${reply.kind}-${Date.now()}`, reply.text);
    return reply?.kind === 'tell' ? undefined : reply;
  }
  if (reply?.kind === 'ask') return reply;
  const texts = [...(mailbox?.take() ?? []), reply?.text].filter(Boolean);
  return texts.length > 0 ? { kind: 'tell', text: texts.join('\n').slice(0, LONGEST_TEXT) } : undefined;
}

/** What to print for one hook call. Whatever goes wrong, the agent goes on. `respond` is called only when there is work. */
export async function answerHook(hook: AgentId, input: string, respond: Responder): Promise<string> {
  const payload = fieldsOf(input.trim());
  const format = formatOfCaller(hook, payload);
  let answer = format.silence;
  try {
    // A replayed test suite may itself drive an agent.
    const read = process.env.PROBATIVE_REPLAY === '1' ? undefined : format.read(payload);
    if (read) {
      const request = { hook, format, payload, call: { ...read, session: `${format.id}-${read.session}` } };
      const reply = withMail(needsWork(read) ? await respond(request) : undefined, request);
      if (reply) answer = format.write(reply, payload);
    }
  } catch (error) {
    process.stderr.write(`probative: ${error instanceof Error ? error.message : String(error)}\n`);
  }
  return answer ? `${JSON.stringify(answer)}\n` : '';
}
