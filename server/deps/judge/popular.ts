import { remember } from '../../formats/maps';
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
    return this.has(name) ? [] : remember(this.suggestions, name, () => nearNames(name, this.ranked));
  }

  /** The very popular name that this one could be mistaken for. */
  imitatedBy(name: string): string | undefined {
    if (this.has(name)) return undefined;
    const own = this.normalise(name);
    const top = (this.top ??= this.ranked.slice(0, IMITATED).map((one) => [one, this.normalise(one)]));
    return remember(this.imitations, name, () => top.find(([, popular]) => imitates(own, popular))?.[0]);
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

export function popularNames(ecosystem: Ecosystem): Promise<PopularNames> {
  return remember(
    loaded,
    ecosystem,
    async () => new PopularNames((await ecosystem.popular?.()) ?? [], ecosystem.normalise),
  );
}
