/** A small generator (a 32-bit linear congruence), so that a failing input can be made again from its seed. */
export function seeded(seed: number) {
  let state = seed;
  const next = () => (state = (Math.imul(state, 1664525) + 1013904223) >>> 0) / 2 ** 32;
  const below = (limit: number) => Math.floor(next() * limit);
  return { next, below, pick: <T>(choices: readonly T[]) => choices[below(choices.length)] };
}
