// The expected values are those of SciPy 1.17.1 (binomtest, chi2_contingency, fisher_exact, and random_table.pmf summed
// over every table) and of statsmodels 0.15.0 (confint_proportions_2indep with method="newcomb").
import { expect, test } from 'vitest';
import { compareRates, difference, estimate, pairedP } from '../../server/study/statistics';

const groupsOf = (text: string) =>
  text.split(' ').map((group) => ({ count: parseInt(group), total: Number(group.split('/')[1]) }));

test.for([
  ['0/40', 0, 0.0876216012],
  ['40/40', 0.9123783988, 1],
  ['1/1', 0.2065493144, 1],
  ['81/263', 0.2552885199, 0.366209577],
  ['3/7', 0.1582198553, 0.7495416355],
] as const)("Wilson's interval for %s", ([rate, low, high]) => {
  expect(estimate(groupsOf(rate)[0])).toMatchObject({
    low: expect.closeTo(low, 8),
    high: expect.closeTo(high, 8),
  });
});

test.for([
  ['56/70 48/80', 0.0524314724, 0.333872654],
  ['40/40 0/40', 0.8760843432, 1],
  ['0/10 0/20', -0.1611251581, 0.2775327999],
  ['2/7 6/7', -0.8062496375, -0.0582279275],
] as const)("Newcombe's interval for %s", ([rates, low, high]) => {
  const [first, second] = groupsOf(rates);
  expect(difference(first, second)).toMatchObject({
    low: expect.closeTo(low, 8),
    high: expect.closeTo(high, 8),
  });
});

test.for([
  [1, 0, 1],
  [9, 2, 0.0654296875],
  [3, 12, 0.03515625],
  [5, 5, 1],
  [40, 0, 1.8189894035458565e-12],
])("McNemar's test for %i gained and %i lost", ([gained, lost, p]) => {
  expect(pairedP(gained, lost) / p).toBeCloseTo(1, 8);
});

test.for([
  ['47/395 4/40 61/251 190/297', 'chi-square', 232.97010636, 3.152293501795888e-50],
  ['30/100 45/110', 'chi-square', 2.71515152, 0.09939953216165606],
  ['12/40 15/40 9/50', 'chi-square', 4.37367021, 0.112271514322396],
  ['1/10 11/14', 'chi-square', 10.97142857, 0.000925274037119762],
  ['3/4 1/4', 'exact', 2, 0.48571428571428565],
  ['0/5 4/6 2/9', 'exact', 6.24338624, 0.04125386996904034],
  ['2/40 0/12 7/30 1/3', 'exact', 8.57555556, 0.036854494459968],
] as const)('the rates %s are compared by the %s test', ([rates, method, chiSquare, p]) => {
  expect(compareRates(groupsOf(rates))).toMatchObject({
    method,
    chiSquare: expect.closeTo(chiSquare, 6),
    p: expect.closeTo(p, 7),
  });
});

test('sets in which nothing, or everything, was repaired do not differ', () => {
  for (const rates of ['0/40 0/9', '40/40 9/9'])
    expect(compareRates(groupsOf(rates))).toMatchObject({ chiSquare: 0, p: expect.closeTo(1, 8) });
});

test('too many tables to sum fall back on chi-square', () => {
  expect(compareRates(groupsOf('90/400 100/400 110/400 120/400 1/3')).method).toBe('chi-square');
});
