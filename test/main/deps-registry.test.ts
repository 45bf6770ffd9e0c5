import { execSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import type http from 'node:http';
import https from 'node:https';
import type { AddressInfo } from 'node:net';
import path from 'node:path';
import { afterEach, expect, onTestFinished, test, vi } from 'vitest';
import { RegistryClient, type ClientOptions } from '../../server/deps/registry/client';
import { defaultRegistry } from '../../server/deps/registry/defaults';
import { logTo } from '../../server/platform/log';
import { serve } from '../support/registry';
import { scratchFolder } from '../support/scratch';

const MINUTE = 60_000;
const FACTS = '{"versions":["1.0.0"]}';

async function setUp(handler: http.RequestListener) {
  const requests: http.IncomingMessage[] = [];
  const url = await serve((request, response) => {
    requests.push(request);
    handler(request, response);
  });
  const cacheFolder = scratchFolder();
  return {
    url,
    requests,
    cacheFolder,
    client: (options: Partial<ClientOptions> = {}) =>
      new RegistryClient({ cacheFolder, offline: false, ...options }),
    question: (name: string, registry = url) => ({
      registry,
      path: name,
      read: (body: string) => JSON.parse(body),
    }),
  };
}

const knowsOnlyReal: http.RequestListener = (request, response) =>
  request.url?.endsWith('/real') ? response.end(FACTS) : response.writeHead(404).end();

function wait(milliseconds: number) {
  const later = Date.now() + milliseconds;
  vi.useFakeTimers({ toFake: ['Date'], now: later });
}

afterEach(() => vi.useRealTimers());

test('shares one request between those who ask at once', async () => {
  const { client, question, requests } = await setUp(knowsOnlyReal);
  const { ask } = client();
  const answers = await Promise.all([ask(question('real')), ask(question('real'))]);
  expect(answers).toMatchObject([{ facts: { versions: ['1.0.0'] } }, { status: 'found' }]);
  expect(requests).toHaveLength(1);
});

test('keeps a "yes" on disk for a day, and a "no" for minutes', async () => {
  const { client, question, requests } = await setUp(knowsOnlyReal);
  const askBoth = () => Promise.all(['real', 'absent'].map((name) => client().ask(question(name))));
  await askBoth();
  wait(4 * MINUTE);
  expect(await askBoth()).toMatchObject([{ status: 'found' }, { status: 'absent' }]);
  expect(requests).toHaveLength(2);
  wait(2 * MINUTE);
  await askBoth();
  expect(requests.slice(2).map(({ url }) => url)).toEqual(['/absent']);
  wait(24 * 60 * MINUTE);
  await askBoth();
  expect(requests).toHaveLength(5);
});

test('offline, an old "yes" still counts, but not against a version, and an old "no" does not', async () => {
  const { client, question } = await setUp(knowsOnlyReal);
  await Promise.all(['real', 'absent'].map((name) => client().ask(question(name))));
  wait(48 * 60 * MINUTE);
  const { ask, askAfresh } = client({ offline: true });
  expect((await ask(question('real'))).status).toBe('found');
  expect((await askAfresh(question('real'))).status).toBe('unknown');
  expect((await ask(question('absent'))).status).toBe('unknown');
});

test.each(['{"version":0,"answer":{"status":"absent","at":1e15}}', '{"vers', 'null'])(
  'asks again when the cache holds %s',
  async (content) => {
    const { client, question, cacheFolder } = await setUp(knowsOnlyReal);
    await client().ask(question('real'));
    const folder = path.join(cacheFolder, 'registry');
    fs.writeFileSync(path.join(folder, fs.readdirSync(folder)[0]), content);
    expect((await client().ask(question('real'))).status).toBe('found');
  },
);

test('has at most eight requests open', async () => {
  let [open, most] = [0, 0];
  const { client, question } = await setUp((_, response) => {
    most = Math.max(most, (open += 1));
    setTimeout(() => response.end(FACTS, () => (open -= 1)), 30);
  });
  const { ask } = client();
  await Promise.all(Array.from({ length: 30 }, (_, index) => ask(question(`name-${index}`))));
  expect(most).toBeGreaterThan(1);
  expect(most).toBeLessThanOrEqual(8);
});

test('gives up on a registry that hangs after one round of requests', async () => {
  const { client, question, requests } = await setUp(() => undefined);
  const { ask } = client({ patience: 200 });
  const answers = await Promise.all(Array.from({ length: 50 }, (_, index) => ask(question(`name-${index}`))));
  for (const answer of answers) expect(answer).toMatchObject({ cause: expect.stringContaining('in time') });
  expect(requests.length).toBeLessThanOrEqual(8);
});

test('gives up on an answer that stalls half-way', async () => {
  const { client, question } = await setUp((_, response) => response.write('{"versions":'));
  expect((await client({ patience: 100 }).ask(question('real'))).status).toBe('unknown');
});

test('waits out a short Retry-After, and stays away for a long one', async () => {
  const waits = ['0', undefined, '3600'];
  const { client, question, requests } = await setUp((_, response) => {
    const seconds = waits.shift();
    if (seconds) response.writeHead(429, { 'retry-after': seconds });
    response.end(FACTS);
  });
  const { ask } = client();
  expect((await ask(question('first'))).status).toBe('found');
  expect(await ask(question('second'))).toMatchObject({ cause: expect.stringContaining('429') });
  wait(30 * MINUTE);
  expect((await ask(question('third'))).status).toBe('unknown');
  expect(requests).toHaveLength(3);
  wait(31 * MINUTE);
  expect((await ask(question('third'))).status).toBe('found');
});

test('a 404 from a page that we were redirected to is not absence', async () => {
  const { client, question } = await setUp((request, response) =>
    response.writeHead(request.url === '/sign-in' ? 404 : 302, { location: '/sign-in' }).end(),
  );
  expect((await client().ask(question('real'))).status).toBe('unknown');
});

test('sends the credentials of an address, and neither shows, logs nor stores them', async () => {
  const logged: string[] = [];
  logTo((line) => logged.push(line));
  const { client, question, url, requests, cacheFolder } = await setUp((request, response) =>
    response.writeHead(request.url?.endsWith('/real') ? 200 : 401).end(FACTS),
  );
  const registry = `${url.replace('//', '//me:s3cret@')}/s3cret0123456789abcdefgh/`;
  const answers = await Promise.all(['real', 'denied'].map((name) => client().ask(question(name, registry))));
  const folder = path.join(cacheFolder, 'registry');
  const stored = fs.readdirSync(folder).map((name) => fs.readFileSync(path.join(folder, name), 'utf8'));
  expect(requests[0].headers.authorization).toBe(`Basic ${btoa('me:s3cret')}`);
  expect(answers).toMatchObject([{ status: 'found' }, { status: 'unknown' }]);
  logTo(undefined);
  expect(logged.join('\n')).toMatch(/real: found/);
  expect(JSON.stringify([answers, stored, logged])).not.toContain('s3cret');
});

test('an address that is not HTTP is not asked', async () => {
  const { client, question } = await setUp(knowsOnlyReal);
  expect(await client().ask(question('real', 'not an address'))).toMatchObject({
    status: 'unknown',
    registry: '',
  });
});

test.each([
  ['pypi', '/simple/'],
  ['cargo', '/api/v1/crates/'],
  ['golang', '/'],
  ['maven', '/maven2/'],
] as const)('the library still gives a base address for %s', async (id, pathname) => {
  expect(new URL(await defaultRegistry(id, /golang|maven/.test(id)))).toMatchObject({
    protocol: 'https:',
    pathname,
  });
});

test("a company's certificate is named as the cause, and is trusted through SSL_CERT_FILE", async () => {
  const { client, question, cacheFolder } = await setUp(knowsOnlyReal);
  const subject = '-subj /CN=company -addext subjectAltName=IP:127.0.0.1';
  execSync(`openssl req -x509 -newkey rsa:2048 -nodes -keyout key -out cert ${subject}`, {
    cwd: cacheFolder,
    stdio: 'pipe',
  });
  const [key, cert] = ['key', 'cert'].map((name) => fs.readFileSync(path.join(cacheFolder, name)));
  const server = https.createServer({ key, cert }, knowsOnlyReal).listen(0, '127.0.0.1');
  onTestFinished(() => {
    server.close();
    vi.unstubAllEnvs();
  });
  await once(server, 'listening');
  const ask = () =>
    client({ cacheFolder: scratchFolder() }).ask(
      question('real', `https://127.0.0.1:${(server.address() as AddressInfo).port}`),
    );
  expect(await ask()).toMatchObject({
    status: 'unknown',
    cause: expect.stringContaining('certificate that is not trusted'),
  });
  vi.stubEnv('SSL_CERT_FILE', path.join(cacheFolder, 'cert'));
  expect((await ask()).status).toBe('found');
  // The certificates are kept, so a later request neither fails first nor reads them again.
  fs.rmSync(path.join(cacheFolder, 'cert'));
  expect((await ask()).status).toBe('found');
});

test("the editor's proxy is used when nothing else names one", async () => {
  const { client, question } = await setUp(knowsOnlyReal);
  const seen: (string | undefined)[] = [];
  const proxy = await serve((request, response) => seen.push(request.url) && response.writeHead(404).end());
  onTestFinished(() => void vi.unstubAllEnvs());
  for (const name of Object.keys(process.env)) if (/_proxy$/i.test(name)) vi.stubEnv(name, undefined);
  vi.stubEnv('PROBATIVE_PROXY', proxy);
  // The same server under a name that is not exempt from the proxy.
  const registry = proxy.replace('127.0.0.1', '[::ffff:7f00:1]');
  await client().ask(question('real', registry));
  expect(seen).toEqual([`${registry}/real`]);
});
