import { trustedCertificates } from '../../platform/certificates';
import { codeOf } from '../../platform/errors';
import type { RegistryResult, Question } from './question';

const ABSENT = new Set([404, 410, 451]);
const MAX_BYTES = 96 * 2 ** 20;
/** A large answer that keeps arriving may take this many times the patience. */
const SLOW_BODY_FACTOR = 5;

interface RequestResult<Facts> {
  outcome: RegistryResult<Facts>;
  /** The registry itself is in trouble, so other questions would fare no better. */
  isOutage?: boolean;
  /** How long the registry asks us to wait, in milliseconds. */
  retryAfter?: number;
}

interface HttpFailure {
  statusCode?: number;
  uri?: string;
  headers?: Record<string, string[] | undefined>;
}

/** For each registry that Node.js's own certificates do not vouch for, those of this machine. Reading them is slow. */
const addedCertificates = new Map<string, string[]>();

/** The editor's proxy, which applies when neither the environment nor the package manager names one. */
function editorProxy({ PROBATIVE_PROXY, ...env } = process.env): Record<string, unknown> {
  if (!PROBATIVE_PROXY || Object.keys(env).some((name) => /^https?_proxy$/i.test(name))) return {};
  return { proxy: PROBATIVE_PROXY, noProxy: `localhost,127.0.0.1,${env.NO_PROXY ?? env.no_proxy ?? ''}` };
}

const unknown = (cause: string): RegistryResult<never> => ({ status: 'unknown', cause });

/** The address as it may be shown and stored: without credentials or a query. */
export function publicAddress(registry: string): string | undefined {
  const url = URL.canParse(registry) ? new URL(registry) : undefined;
  if (!url || !/^https?:$/.test(url.protocol)) return undefined;
  // Some hosts put the token in the path.
  const path = url.pathname.replace(/(?<=\/)(?=[\w-]*\d)[\w-]{20,}(?=\/|$)/g, '***');
  return url.origin + path.replace(/\/*$/, '/');
}

function targetOf(question: Question<unknown>): { url: string; headers: Record<string, string> } {
  const base = new URL(question.registry);
  const headers = { ...question.headers };
  const inAddress = [base.username, base.password].map(decodeURIComponent).join(':');
  const login = question.login ?? inAddress;
  if (login !== ':') headers.authorization ??= `Basic ${Buffer.from(login).toString('base64')}`;
  return { url: base.origin + base.pathname.replace(/\/*$/, '/') + question.path + base.search, headers };
}

function hasLogin(question: Question<unknown>): boolean {
  const isToken = (option: string): boolean =>
    /_(auth|password)/.test(option) && question.registry.includes(option.replace(/\/?:_\w+$/, ''));
  return (
    'authorization' in targetOf(question).headers || Object.keys(question.fetchOptions ?? {}).some(isToken)
  );
}

function retryAfterOf({ headers }: HttpFailure): number | undefined {
  const value = headers?.['retry-after']?.[0];
  if (value === undefined) return undefined;
  const wait = /^\d+$/.test(value) ? Number(value) * 1000 : Date.parse(value) - Date.now();
  return Number.isNaN(wait) ? undefined : Math.max(wait, 0);
}

/** A 404 from a sign-in page that we were sent to says nothing about the package. */
function wasDiverted(asked: string, answered = asked): boolean {
  const lastPart = (url: string): string | undefined =>
    new URL(url).pathname
      .toLowerCase()
      .split(/\/|%2f/)
      .findLast(Boolean);
  return lastPart(asked) !== lastPart(answered);
}

function replyToStatus(
  question: Question<unknown>,
  status: number,
  failure: HttpFailure,
): RequestResult<never> {
  if (ABSENT.has(status)) {
    const isDiverted = wasDiverted(targetOf(question).url, failure.uri);
    return { outcome: isDiverted ? unknown('redirected to another page') : { status: 'absent' } };
  }
  if (status === 403 && !hasLogin(question))
    return {
      outcome: unknown('refused the request (403), as a proxy does for a name that it blocks or lacks'),
    };
  if (status === 401 || status === 403)
    return { outcome: unknown(`refused the request (${status}); check your credentials for it`) };
  const cause = status === 429 ? 'is limiting requests (429)' : `answered with status ${status}`;
  return {
    outcome: unknown(`${cause}; check again later`),
    isOutage: status === 429,
    retryAfter: retryAfterOf(failure),
  };
}

function readBody<Facts>(
  question: Question<Facts>,
  body: string,
  contentType: string,
): RegistryResult<Facts> {
  const unreadable = unknown('gave an answer that could not be read, perhaps a login page');
  try {
    const facts = question.read(body, contentType);
    return facts === undefined ? unreadable : { status: 'found', facts };
  } catch {
    return unreadable;
  }
}

/** One attempt. A cause follows the registry's address, and never quotes an error, which could hold a token. */
export async function request<Facts>(
  question: Question<Facts>,
  patience: number,
): Promise<RequestResult<Facts>> {
  const { default: fetch } = await import('npm-registry-fetch');
  const abort = new AbortController();
  let timer = setTimeout(() => abort.abort(), patience);
  const ca = (question.fetchOptions?.ca as string[] | undefined) ?? addedCertificates.get(question.registry);
  try {
    const { url, headers } = targetOf(question);
    const response = await fetch(url, {
      ...editorProxy(),
      ...Object.fromEntries(
        Object.entries(question.fetchOptions ?? {}).filter(
          ([, value]) => value !== undefined && value !== null,
        ),
      ),
      ca,
      headers,
      cache: undefined,
      retry: { retries: 0 },
      timeout: patience,
      signal: abort.signal,
    });
    clearTimeout(timer);
    timer = setTimeout(() => abort.abort(), patience * SLOW_BODY_FACTOR);
    const chunks: Buffer[] = [];
    let size = 0;
    for await (const chunk of response.body as AsyncIterable<Buffer>) {
      if ((size += chunk.length) > MAX_BYTES) {
        abort.abort();
        return { outcome: unknown('gave an answer too large to read') };
      }
      chunks.push(chunk);
    }
    const contentType = response.headers.get('content-type') ?? '';
    return { outcome: readBody(question, Buffer.concat(chunks).toString('utf8'), contentType) };
  } catch (error) {
    const failure = error as HttpFailure;
    if (failure.statusCode) return replyToStatus(question, failure.statusCode, failure);
    const code = /^\w+$/.exec(codeOf(error) ?? '')?.[0] ?? 'no connection';
    if (/CERT|UNABLE_TO_VERIFY/.test(code)) {
      if (!ca) {
        if (!addedCertificates.has(question.registry))
          addedCertificates.set(question.registry, trustedCertificates());
        return await request(question, patience);
      }
      // The user may install the certificate before the next attempt.
      addedCertificates.delete(question.registry);
      const cause = `has a certificate that is not trusted (${code}); name its authority's file in SSL_CERT_FILE`;
      return { outcome: unknown(cause), isOutage: true };
    }
    if (abort.signal.aborted || /TIME(D?)OUT/.test(code))
      return {
        outcome: unknown('did not answer in time; check your network and proxy, or check again later'),
        isOutage: true,
      };
    return {
      outcome: unknown(`could not be reached (${code}); check your network and proxy`),
      isOutage: code !== 'ECONNRESET',
    };
  } finally {
    clearTimeout(timer);
  }
}
