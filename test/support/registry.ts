import http from 'node:http';
import type { AddressInfo } from 'node:net';
import path from 'node:path';
import { onTestFinished } from 'vitest';
import { PROTOCOLS, type Listing, type Page } from './registry-protocols';
import { cacheHome, userEnvironment, writeFiles } from './scratch';

const LOGIN_PAGE = '<!doctype html><html><body><form action="/login">Sign in</form></body></html>';

/** Ways to fail. Each is a path prefix (`/down/...`) and a trait of a single package (`name=down`). */
const FAULTS: Record<string, (response: http.ServerResponse) => void> = {
  denied: (response) => response.writeHead(401).end(),
  forbidden: (response) => response.writeHead(403).end(),
  limited: (response) => response.writeHead(429, { 'retry-after': '3600' }).end(),
  down: (response) => response.writeHead(503).end(),
  login: (response) => response.writeHead(200, { 'content-type': 'text/html' }).end(LOGIN_PAGE),
  garbage: (response) => response.writeHead(200, { 'content-type': 'application/json' }).end('\0{"na'),
  hang: () => undefined,
};

/** A server on the loopback interface that lasts until the test ends. Gives its address. */
export async function serve(handler: http.RequestListener) {
  const server = http.createServer(handler);
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

/**
 * A stand-in for five registries, under /npm, /pypi/simple, /crates, /go and /maven. Each line is
 * `ECOSYSTEM NAME...`, and all else is 404. A package is old and has versions 1.0.0, 1.2.3 and 2.0.0, unless it
 * has a trait: `NAME=new`, `NAME=removed`, `NAME=placeholder` and `NAME=bin:PROGRAM` (npm),
 * `NAME=1.0,3.1` (its versions) or a fault.
 * `/private` before an ecosystem's prefix is a second registry, with the packages of `private-ECOSYSTEM` lines.
 */
export async function startRegistry(lines: string[]) {
  const listings: Record<string, Listing[]> = {};
  for (const [ecosystem, ...names] of lines.map((line) => line.split(/\s+/))) {
    const entries = names.map((entry) => entry.split('=')).map(([name, trait]) => ({ name, trait }));
    (listings[ecosystem] ??= []).push(...entries);
  }
  const requests: { path: string; headers: http.IncomingHttpHeaders }[] = [];
  const url = await serve((request, response) => {
    const route = decodeURIComponent(new URL(request.url ?? '', 'http://host').pathname).slice(1);
    requests.push({ path: route, headers: request.headers });
    const [prefix, ...rest] = route.replace(/^private\//, 'private-').split('/');
    const protocol = PROTOCOLS[prefix.replace('private-', '')];
    let page: Page | undefined;
    const listing = listings[prefix]?.find(
      (one) => (page = protocol(rest.join('/'), one, request.headers.accept ?? '')),
    );
    const fault = FAULTS[listing?.trait ?? prefix];
    if (fault) fault(response);
    else if (page) response.writeHead(200, { 'content-type': page.type }).end(page.body);
    else response.writeHead(404, { 'content-type': 'application/json' }).end('{"error":"Not found"}');
  });
  return { url, requests };
}

/** An environment whose package managers all ask `url`, with `home` as a fresh home folder. */
export function registryEnvironment(url: string, home: string): NodeJS.ProcessEnv {
  writeFiles(home, {
    '.npmrc': `registry=${url}/npm/\n`,
    '.cargo/config.toml': `[source.crates-io]\nreplace-with = "stand-in"\n\n[source.stand-in]\nregistry = "sparse+${url}/crates/"\n`,
    '.m2/settings.xml': `<settings><mirrors><mirror><id>stand-in</id><url>${url}/maven</url><mirrorOf>*</mirrorOf></mirror></mirrors></settings>`,
  });
  const settings =
    /^(npm_config_|pnpm_|yarn_|bun_|pip_|uv_|poetry_|xdg_|cargo_|go(proxy|private|noproxy|flags)|virtual_env)/i;
  const realHome = process.env.HOME ?? '';
  return {
    RUSTUP_HOME: path.join(realHome, '.rustup'),
    PYENV_ROOT: path.join(realHome, '.pyenv'),
    ...Object.fromEntries(Object.entries(userEnvironment()).filter(([name]) => !settings.test(name))),
    HOME: home,
    USERPROFILE: home,
    XDG_CACHE_HOME: cacheHome(path.join(home, '.cache')),
    CARGO_HOME: path.join(home, '.cargo'),
    PIP_INDEX_URL: `${url}/pypi/simple/`,
    GOPROXY: `${url}/go`,
    GOSUMDB: 'off',
    GOTOOLCHAIN: 'local',
  };
}
