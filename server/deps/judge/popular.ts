import type { Ecosystem } from '../ecosystem';
import { nearNames, slipsBetween } from './near-names';

/** Squatters imitate the most popular names. Similar names further down the list are mostly unrelated packages. */
const IMITATED = 2000;
const SHORTEST_IMITATED = 5;

/** A name without separators or a final `js`, so that `crossenv` and `expressjs` match the real ones. */
const spoken = (name: string): string => name.replace(/[-_.@/]|js$/g, '');
const withoutDigits = (name: string): string => name.replace(/\d+/g, '');
const scopeOf = (name: string): string | undefined => /^(.+)[/:][^/:]+$/.exec(name)?.[1];

/** One ecosystem's names that are known to be real and popular. */
export class PopularNames {
  private readonly names: Set<string>;
  private top?: [name: string, normalised: string][];
  private readonly imitations = new Map<string, string | undefined>();
  private readonly suggestions = new Map<string, string[]>();

  constructor(
    private readonly ranked: readonly string[],
    private readonly normalise: (name: string) => string = (name) => name,
  ) {
    this.names = new Set(ranked.map(normalise));
  }

  has(name: string): boolean {
    return this.names.has(this.normalise(name));
  }

  near(name: string): string[] {
    if (this.has(name)) return [];
    const near = this.suggestions.get(name) ?? nearNames(name, this.ranked);
    this.suggestions.set(name, near);
    return near;
  }

  /** The very popular name that this one could be mistaken for. */
  imitatedBy(name: string): string | undefined {
    if (this.has(name)) return undefined;
    if (!this.imitations.has(name)) {
      const own = this.normalise(name);
      this.top ??= this.ranked.slice(0, IMITATED).map((popular) => [popular, this.normalise(popular)]);
      this.imitations.set(name, this.top.find(([, popular]) => imitates(own, popular))?.[0]);
    }
    return this.imitations.get(name);
  }
}

function imitates(name: string, popular: string): boolean {
  if (popular.length < SHORTEST_IMITATED || Math.abs(name.length - popular.length) > 3) return false;
  // Only its owner can publish in a scope, and `base32` beside `base64` is no slip.
  if (scopeOf(name) !== undefined && scopeOf(name) === scopeOf(popular)) return false;
  if (/\d/.test(popular) && withoutDigits(name) === withoutDigits(popular)) return false;
  return spoken(name) === spoken(popular) || slipsBetween(name, popular) <= 1;
}

const loaded = new Map<Ecosystem, Promise<PopularNames>>();

async function load(ecosystem: Ecosystem): Promise<PopularNames> {
  return new PopularNames((await ecosystem.popular?.()) ?? [], ecosystem.normalise?.bind(ecosystem));
}

export function popularNames(ecosystem: Ecosystem): Promise<PopularNames> {
  const names = loaded.get(ecosystem) ?? load(ecosystem);
  loaded.set(ecosystem, names);
  return names;
}
