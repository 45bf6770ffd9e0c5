import net from 'node:net';
import { onTestFinished } from 'vitest';

/** Starts a server that sends `answer` to each connection and counts them. It is closed when the test ends. */
export async function countingServer(where: net.ListenOptions, answer = '') {
  let connections = 0;
  const server = net.createServer((socket) => {
    connections += 1;
    socket.on('error', () => undefined).end(answer);
  });
  await new Promise<void>((resolve) => server.listen(where, resolve));
  onTestFinished(() => void server.close());
  const port = (server.address() as net.AddressInfo).port;
  return { port, address: where.path ?? `127.0.0.1:${port}`, connections: () => connections };
}
