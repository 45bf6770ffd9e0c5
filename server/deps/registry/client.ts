import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import pLimit, { type LimitFunction } from 'p-limit';
import { shortHash } from '../../platform/text';
import { log } from '../../platform/log';
import { remember } from '../../formats/maps';
import { readStored, store } from '../stored';
import { notAsked, type Answer, type Ask, type Question, type RegistryResult } from './question';
import { publicAddress, request } from './request';

const CACHE_VERSION = 1;
const SECOND = 1000;
const FOUND_LIFE = 24 * 3600 * SECOND;
/** A name or a version can be published at any moment, so a "no" is soon asked again. */
const ABSENT_LIFE = 300 * SECOND;
/** Long enough that typing doesn't repeat a failing request at every key. */
const FAILURE_LIFE = 30 * SECOND;
const LONGEST_WAIT = 3 * SECOND;
const REQUESTS_AT_ONCE = 8;

export interface ClientOptions {
  cacheFolder: string;
  /** Answer from the cache alone. */
  offline: boolean;
  /** When given, no address is asked but these and those under them. */
  onlyRegistries?: string[];
  /** How long a registry may stay silent, in milliseconds. */
  patience?: number;
}

interface HostState {
  limit: LimitFunction;
  outage?: { until: number; outcome: RegistryResult<never> };
}

/** Asks registries politely, and remembers what they said. */
export class RegistryClient {
  /** When the first of the answers given so far is due to be asked again, in milliseconds since 1970. */
  freshUntil = Infinity;
  private readonly answers = new Map<string, Answer<unknown>>();
  private readonly inFlight = new Map<string, Promise<Answer<unknown>>>();
  private readonly failures = new Map<string, Answer<unknown>>();
  private readonly hosts = new Map<string, HostState>();

  constructor(private readonly options: ClientOptions) {}

  readonly ask: Ask = (question) => this.answer(question, FOUND_LIFE);

  /** For an answer that is about to be held against a version, which may be newer than the cache. */
  readonly askAfresh: Ask = (question) => this.answer(question, ABSENT_LIFE);

  forgetFailures(): void {
    this.failures.clear();
    for (const host of this.hosts.values()) host.outage = undefined;
  }

  private async answer<Facts>(question: Question<Facts>, foundLife: number): Promise<Answer<Facts>> {
    const answer = await this.recallOrFetch(question, foundLife);
    // The answer's address and cause hold no credentials; the question's address may.
    log(
      'registry',
      () =>
        `${answer.registry}${question.path}: ${'cause' in answer ? answer.cause : answer.status}, as of ${new Date(answer.at).toISOString()}`,
    );
    const life = { found: foundLife, absent: ABSENT_LIFE, unknown: 0 }[answer.status];
    this.freshUntil = Math.min(this.freshUntil, answer.at + life);
    return answer;
  }

  private async recallOrFetch<Facts>(question: Question<Facts>, foundLife: number): Promise<Answer<Facts>> {
    const registry = publicAddress(question.registry);
    if (!registry) return notAsked("the registry's configured address is not an HTTP address");
    const isNamed = (named: string): boolean =>
      registry.startsWith(publicAddress(named.replace(/^sparse\+/, '')) ?? '\0');
    if (this.options.onlyRegistries?.some(isNamed) === false)
      return notAsked('its registry is not one of those named');
    const key = keyOf(question);
    const known = this.recall(key) as Answer<Facts> | undefined;
    if (known && isYounger(known, known.status === 'found' ? foundLife : ABSENT_LIFE)) return known;
    const answer = this.options.offline
      ? notAsked('Probative is offline')
      : ((await this.shared(key, question, registry)) as Answer<Facts>);
    // An expired "found" stands in for a failed request, but can't show that a version is missing.
    const fallsBack = answer.status === 'unknown' && known?.status === 'found' && foundLife === FOUND_LIFE;
    return fallsBack ? known : answer;
  }

  /** Definite answers are stored one in each file, so that several processes can share the folder. */
  private fileOf(key: string): string {
    return path.join(this.options.cacheFolder, 'registry', `${key}.json`);
  }

  private recall(key: string): Answer<unknown> | undefined {
    const answer =
      this.answers.get(key) ??
      readStored<{ answer?: Answer<unknown> }>(this.fileOf(key), CACHE_VERSION)?.answer;
    if (typeof answer?.at === 'number') this.answers.set(key, answer);
    return this.answers.get(key);
  }

  private async shared(key: string, question: Question<unknown>, registry: string): Promise<Answer<unknown>> {
    const failure = this.failures.get(key);
    if (failure && isYounger(failure, FAILURE_LIFE)) return failure;
    return remember(this.inFlight, key, () =>
      this.fetch(key, question, registry).finally(() => this.inFlight.delete(key)),
    );
  }

  private async fetch(key: string, question: Question<unknown>, registry: string): Promise<Answer<unknown>> {
    const host = remember(this.hosts, registry, () => ({ limit: pLimit(REQUESTS_AT_ONCE) }));
    const outcome = await host.limit(() => this.attempt(question, host));
    const answer = { ...outcome, registry, at: Date.now() };
    if (answer.status === 'unknown') {
      answer.cause = `${registry} ${answer.cause}`;
      this.failures.set(key, answer);
    } else {
      this.answers.set(key, answer);
      store(this.fileOf(key), CACHE_VERSION, { answer });
    }
    return answer;
  }

  private async attempt(
    question: Question<unknown>,
    host: HostState,
    mayRetry = true,
  ): Promise<RegistryResult<unknown>> {
    if (host.outage && Date.now() < host.outage.until) return host.outage.outcome;
    const { outcome, isOutage, retryAfter } = await request(question, this.options.patience ?? 6 * SECOND);
    if (outcome.status !== 'unknown') return outcome;
    if (mayRetry && retryAfter !== undefined && retryAfter <= LONGEST_WAIT) {
      await sleep(retryAfter);
      return this.attempt(question, host, false);
    }
    if (isOutage || retryAfter !== undefined)
      host.outage = { until: Date.now() + Math.max(retryAfter ?? 0, FAILURE_LIFE), outcome };
    return outcome;
  }
}

function isYounger({ at }: Answer<unknown>, life: number): boolean {
  const age = Date.now() - at;
  return age >= 0 && age < life;
}

/** Credentials are part of the key, since a registry hides private packages from strangers. */
function keyOf({ registry, path, headers, login, fetchOptions = {} }: Question<unknown>): string {
  const credentials = Object.entries(fetchOptions).filter(([name]) => name.startsWith('//'));
  return shortHash(JSON.stringify([registry, path, headers, login, credentials]));
}
