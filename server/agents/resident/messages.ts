// What a hook and its resident process say to each other, as lines of JSON.
import type { Socket } from 'node:net';
import type { HookWork, Request } from '../call';

/** The hook's first message. `caller` describes its Node.js, build and environment. */
export type Opening = Omit<Request, 'format'> & { caller: string };

export type Question = { [Name in keyof HookWork]: [Name, ...Parameters<HookWork[Name]>] }[keyof HookWork];

/** The resident process greets a hook with an empty answer, and then answers each question. */
export interface Answer {
  value?: unknown;
  error?: string;
}

export function send(socket: Socket, message: Opening | Question | Answer): void {
  socket.write(`${JSON.stringify(message)}\n`);
}

/** Ends when the other side has gone, and throws if the connection failed. */
export async function* messagesFrom(socket: Socket): AsyncGenerator<unknown, undefined> {
  let rest = '';
  for await (const chunk of socket.setEncoding('utf8')) {
    const lines = (rest + (chunk as string)).split('\n');
    rest = lines.pop() ?? '';
    for (const line of lines) yield JSON.parse(line);
  }
}
