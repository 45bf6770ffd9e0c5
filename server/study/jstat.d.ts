declare module 'jstat' {
  const jStat: {
    chisquare: { cdf(x: number, degrees: number): number };
    normal: { inv(p: number, mean: number, deviation: number): number };
    combinationln(n: number, k: number): number;
  };
  export default jStat;
}
