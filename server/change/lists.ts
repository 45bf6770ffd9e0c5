/** The items of `these` that are left after each item of `those` has cancelled one equal item. */
export function surplus<T>(these: T[], those: T[], keyOf: (item: T) => unknown = (item) => item): T[] {
  const counts = new Map<unknown, number>();
  for (const key of those.map(keyOf)) counts.set(key, (counts.get(key) ?? 0) + 1);
  return these.filter((item) => {
    const left = counts.get(keyOf(item)) ?? 0;
    counts.set(keyOf(item), left - 1);
    return left <= 0;
  });
}
