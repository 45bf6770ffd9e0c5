import type { Estimate } from '../statistics';
import type { Counts, Rate } from '../summary';
import { markup, table, type Markup } from './html';
import { percent } from './wording';

/** One bar a row, parted by share. The counts stand beside it, so that nothing rests on colour. */
export function stackedBars<T extends string>(
  heading: string,
  labels: Record<T, string>,
  rows: { label: string; counts: Counts<T> }[],
): Markup {
  const kinds = (Object.keys(labels) as T[]).filter((kind) => rows.some(({ counts }) => counts[kind]));
  const cells = rows.map(({ label, counts }) => {
    const total = kinds.reduce((sum, kind) => sum + (counts[kind] ?? 0), 0);
    const parts = kinds
      .filter((kind) => counts[kind])
      .map((kind) => markup`<i class="${kind}" style="flex:${counts[kind]}" title="${labels[kind]}"></i>`);
    const shares = kinds.map((kind) => {
      const count = counts[kind];
      return count ? markup`${count} <small>${percent(count / total)}</small>` : markup`<small>0</small>`;
    });
    return [label, markup`<div class="stack" aria-hidden="true">${parts}</div>`, ...shares];
  });
  return table([heading, 'Share', ...kinds.map((kind) => swatch(kind, labels[kind]))], cells, 'stacks');
}

export function swatch(kind: string, label: string): Markup {
  return markup`<span class="named"><i class="swatch ${kind}"></i>${label}</span>`;
}

/** A dot with its interval, on a scale from `least` to 1. */
function whisker({ value, low, high }: Estimate, least: number): Markup {
  const at = (point: number): string => `${((100 * (point - least)) / (1 - least)).toFixed(1)}%`;
  const zero = least < 0 && markup`<u style="left:${at(0)}"></u>`;
  return markup`<div class="whisker" aria-hidden="true">${zero}<i style="left:${at(low)};right:calc(100% - ${at(high)})"></i><b style="left:${at(value)}"></b></div>`;
}

export function rateChart(rate: Rate | undefined, otherwise = 'no runs'): Markup {
  if (!rate) return markup`<small>${otherwise}</small>`;
  const { count, total, value, low, high } = rate;
  return markup`${whisker(rate, 0)}${percent(value)} <small>${count}/${total}, ${percent(low)} to ${percent(high)}</small>`;
}

export function differenceChart(difference: Estimate & { p: number }): Markup {
  const points = (share: number): string => {
    const rounded = Math.round(100 * share);
    return `${rounded > 0 ? '+' : rounded < 0 ? '−' : ''}${Math.abs(rounded)}`;
  };
  const { value, low, high, p } = difference;
  return markup`${whisker(difference, -1)}${points(value)} <small>${points(low)} to ${points(high)}, ${pValue(p)}</small>`;
}

export const pValue = (p: number): string => (p < 0.001 ? 'p < 0.001' : `p = ${p.toFixed(3)}`);

export function heatCell(count: number, most: number): Markup {
  return markup`<span class="heat" style="--share:${percent(most > 0 ? (0.45 * count) / most : 0)}">${count}</span>`;
}
