import jStat from 'jstat';

const Z = jStat.normal.inv(0.975, 0, 1);
/** Cochran's rule: below this expected count in any cell, the chi-square distribution is a poor fit. */
const SMALL_COUNT = 5;
const MOST_TABLES = 5_000_000;

export interface Proportion {
  count: number;
  total: number;
}

/** A value with its 95% confidence interval. */
export interface Estimate {
  value: number;
  low: number;
  high: number;
}

export interface Comparison {
  /** `exact` is Fisher's test, as Freeman and Halton extend it to more than two groups. */
  method: 'chi-square' | 'exact';
  chiSquare: number;
  degrees: number;
  p: number;
}

const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);

/** Wilson's score interval. `total` must be above 0. */
export function estimate({ count, total }: Proportion): Estimate {
  const middle = (count + Z ** 2 / 2) / (total + Z ** 2);
  const reach = (Z * Math.sqrt((count * (total - count)) / total + Z ** 2 / 4)) / (total + Z ** 2);
  return { value: count / total, low: Math.max(0, middle - reach), high: Math.min(1, middle + reach) };
}

/** The first less the second, with Newcombe's hybrid score interval. */
export function difference(first: Proportion, second: Proportion): Estimate {
  const [a, b] = [estimate(first), estimate(second)];
  const value = a.value - b.value;
  return {
    value,
    low: value - Math.hypot(a.value - a.low, b.high - b.value),
    high: value + Math.hypot(a.high - a.value, b.value - b.low),
  };
}

/** McNemar's exact test, from the numbers of pairs that changed in each direction. */
export function pairedP(gained: number, lost: number): number {
  const changed = gained + lost;
  const tail = Array.from({ length: Math.min(gained, lost) + 1 }, (_, count) =>
    Math.exp(jStat.combinationln(changed, count) - changed * Math.LN2),
  );
  return Math.min(1, 2 * sum(tail));
}

/** The chance of a table with these margins that is no likelier than this one. Nothing when there are too many. */
function exactP(groups: Proportion[]): number | undefined {
  const logWays = groups.map(({ total }) =>
    Array.from({ length: total + 1 }, (_, count) => jStat.combinationln(total, count)),
  );
  const [successes, size] = [sum(groups.map(({ count }) => count)), sum(groups.map(({ total }) => total))];
  const all = jStat.combinationln(size, successes);
  // The margin keeps tables that are equally likely from being parted by rounding.
  const observed = sum(groups.map(({ count, total }) => jStat.combinationln(total, count))) + 1e-7;
  let tables = 0;
  const chance = (at: number, left: number, room: number, ways: number): number => {
    const row = logWays[at];
    if (!row) {
      tables += 1;
      return ways <= observed ? Math.exp(ways - all) : 0;
    }
    const rest = room - (row.length - 1);
    let p = 0;
    for (
      let count = Math.max(0, left - rest);
      count < row.length && count <= left && tables <= MOST_TABLES;
      count += 1
    )
      p += chance(at + 1, left - count, rest, ways + (row[count] ?? 0));
    return p;
  };
  const p = chance(0, successes, size, 0);
  return tables > MOST_TABLES ? undefined : Math.min(1, p);
}

/** Whether two or more groups share one rate: Pearson's test without a correction, or the exact one for small counts. */
export function compareRates(groups: Proportion[]): Comparison {
  const rate = sum(groups.map(({ count }) => count)) / sum(groups.map(({ total }) => total));
  const terms = groups.map(
    ({ count, total }) => (count - total * rate) ** 2 / (total * rate * (1 - rate)) || 0,
  );
  const pearson = { chiSquare: sum(terms), degrees: groups.length - 1 };
  const isSmall = groups.some(({ total }) => total * Math.min(rate, 1 - rate) < SMALL_COUNT);
  const exact = isSmall ? exactP(groups) : undefined;
  return exact === undefined
    ? { method: 'chi-square', ...pearson, p: 1 - jStat.chisquare.cdf(pearson.chiSquare, pearson.degrees) }
    : { method: 'exact', ...pearson, p: exact };
}

/** How far two labellers agree beyond chance. Nothing when both give one and the same label throughout. */
export function cohensKappa<T>(pairs: [T, T][], labels: readonly T[]): number | undefined {
  const share = (holds: (pair: [T, T]) => boolean): number => pairs.filter(holds).length / pairs.length;
  const chance = sum(labels.map((label) => share(([a]) => a === label) * share(([, b]) => b === label)));
  return chance < 1 ? (share(([a, b]) => a === b) - chance) / (1 - chance) : undefined;
}
