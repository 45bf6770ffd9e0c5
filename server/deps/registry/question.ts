/** What the judgement needs to know of a package. It is cached as JSON, so keep it small. */
export interface PackageFacts {
  /** Oldest first, where the registry gives an order. */
  versions: string[];
  /** Names that stand for a version, such as `latest`. */
  tags?: Record<string, string>;
  /** Each optional part that some release has, with the indexes in `versions` of the first and the last that do. */
  features?: Record<string, [first: number, last: number]>;
  /** When it was first published, as an ISO date. */
  created?: string;
  /** Set when the name is held but unusable, to words that follow it: "was unpublished on 2024-01-02". */
  removed?: string;
}

/** One GET request, and how to read its answer. */
export interface Question<Facts = PackageFacts> {
  /** The base address. Credentials in it are sent as basic authentication, and are never shown or stored. */
  registry: string;
  /** Below `registry`, already escaped. */
  path: string;
  /** With names in lower case, such as `accept` and `authorization`. */
  headers?: Record<string, string>;
  /** `user:password` for basic authentication, in place of any in the address. */
  login?: string;
  /** For npm-registry-fetch: `proxy`, `noProxy`, `ca`, `strictSSL`, npm's tokens. */
  fetchOptions?: Record<string, unknown>;
  /** Gives nothing, or throws, when the body is not this protocol's answer, as with a login page. */
  read(body: string, contentType: string): Facts | undefined;
}

/** Where to ask, and how to connect. */
export type Remote = Omit<Question, 'path' | 'read'>;

export type RegistryResult<Facts> =
  | { status: 'found'; facts: Facts }
  /** 404, 410 or 451. */
  | { status: 'absent' }
  /** `cause` follows "could not be verified: ", and names the next step where there is one. */
  | { status: 'unknown'; cause: string };

export type Answer<Facts = PackageFacts> = RegistryResult<Facts> & {
  /** The address without credentials. Empty when nothing was asked. */
  registry: string;
  /** When the registry gave it, in milliseconds since 1970. */
  at: number;
};

/** Never rejects. */
export type Ask = <Facts = PackageFacts>(question: Question<Facts>) => Promise<Answer<Facts>>;

/** The answer for a registry that applies but can't or mustn't be asked. */
export function notAsked(cause: string): Answer<never> {
  return { status: 'unknown', cause, registry: '', at: Date.now() };
}

/** For a name that the workspace's own settings send elsewhere: it must not reach the public registry instead. */
export function untrustedRegistry(settingsFile: string): Answer<never> {
  return notAsked(`${settingsFile} chooses its registry, and an untrusted workspace's settings are not used`);
}
