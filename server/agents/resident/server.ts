// A process that stays for one turn of an agent and does the work of its hooks, so that each need not load the program.
import { existsSync } from 'node:fs';
import { createServer, type Socket } from 'node:net';
import { messageOf } from '../../platform/errors';
import { formatOfCaller } from '../formats';
import { workFor } from '../hooks/responder';
import { messagesFrom, send, type Answer, type Opening, type Question } from './messages';

export interface ResidentJob {
  /** The work tree that the agent is in. */
  root: string;
  /** The path of the socket. */
  address: string;
  /** The runtime, build and environment of the hook that started it. */
  caller: string;
}

/** Milliseconds without a hook after which the process ends. An agent that is interrupted calls no stop hook. */
const IDLE_LIMIT = 120_000;
const CHECK_INTERVAL = 1000;

/** Answers one hook's questions. `end` ends the process, with whatever is under way. */
async function serve(socket: Socket, job: ResidentJob, end: () => never): Promise<void> {
  const messages = messagesFrom(socket);
  send(socket, {});
  const opening = (await messages.next()).value as Opening | undefined;
  if (!opening) return;
  if (opening.caller !== job.caller) end();
  const work = workFor({ ...opening, format: formatOfCaller(opening.hook.agent, opening.payload) });
  const answerTo = (question: Question): Promise<Answer> =>
    (question[0] === 'respond' ? work.respond() : work.codeAt(question[1], question[2])).then(
      (value) => ({ value }),
      (error: unknown) => ({ error: messageOf(error) }),
    );
  let isWorking = false;
  let isLast = opening.call.action.kind === 'stop';
  socket.on('close', () => {
    // The work of a hook that the agent has killed ends with it, as it would in the hook's own process.
    if (isWorking || isLast) end();
  });
  for await (const question of messages) {
    isWorking = true;
    void answerTo(question as Question).then((answer) => {
      isWorking = false;
      // A fault may have left something broken, such as the parser's memory.
      isLast ||= answer.error !== undefined;
      send(socket, answer);
    });
  }
}

/** Serves one hook at a time. Another that comes meanwhile is turned away, and does its own work. */
export function stayResident(job: ResidentJob): void {
  let idleSince: number | undefined = Date.now();
  const server = createServer((socket) => {
    idleSince = undefined;
    socket.on('close', () => (idleSince = Date.now()));
    serve(socket, job, end).catch(() => socket.destroy());
  });
  function end(): never {
    // This removes the socket's file, unless another process was there first.
    server.close();
    process.exit(0);
  }
  server.maxConnections = 1;
  server.on('error', end).listen(job.address);
  setInterval(() => {
    if (idleSince !== undefined && (Date.now() - idleSince > IDLE_LIMIT || !existsSync(job.root))) end();
  }, CHECK_INTERVAL);
}
