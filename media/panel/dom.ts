import type { FromPanel } from '../messages';
import { LOOKS, type Standing } from '../looks';

declare function acquireVsCodeApi(): { postMessage(message: FromPanel): void; setState(state: object): void };

export const host = acquireVsCodeApi();

export type Child = Node | string | false | undefined;

/** `element('p.quiet', text)`. A string always becomes a text node, so a project's text is never markup. */
export function element<K extends keyof HTMLElementTagNameMap>(
  selector: K | `${K}.${string}`,
  ...children: Child[]
): HTMLElementTagNameMap[K] {
  const [tag, ...classes] = selector.split('.');
  const node = document.createElement(tag as K);
  node.classList.add(...classes);
  fill(node, ...children);
  return node;
}

export function fill(node: Element, ...children: Child[]): void {
  node.replaceChildren(...children.filter((child) => child !== false && child !== undefined));
}

export function button(
  look: 'primary' | 'secondary' | 'link' | 'chip',
  onClick: () => void,
  ...children: Child[]
): HTMLButtonElement {
  const node = element<'button'>(`button.${look}`, ...children);
  node.addEventListener('click', onClick);
  return node;
}

/** `svg` is one of our own images. */
export function icon(svg: string, hue = 'inherit'): HTMLElement {
  const node = element<'span'>(`span.icon.${hue}`);
  node.innerHTML = svg;
  node.ariaHidden = 'true';
  return node;
}

export function standingIcon(standing: Standing): HTMLElement {
  return icon(LOOKS[standing].svg, LOOKS[standing].hue);
}

export function fileLink(file: string, line?: number): HTMLElement {
  return button(
    'link',
    () => host.postMessage({ type: 'open', file, line }),
    line ? `${file}:${line}` : file,
  );
}

/** Output scrolls, so the keyboard must be able to reach it. */
export function output(text: string, label: string): HTMLElement {
  return Object.assign(element('pre', text), { tabIndex: 0, role: 'region', ariaLabel: label });
}

/** Appends a page of rows at a time, which keeps thousands quick. */
export function paged<T>(items: T[], rowOf: (item: T) => Node, pageSize = 100): HTMLElement {
  const rows = element('div');
  const more = button('link', () => showPage()?.querySelector<HTMLElement>('summary, button')?.focus());
  function showPage(): Element | undefined {
    const shown = rows.childElementCount;
    // Each page is as long as all before it, so the end is a few clicks away.
    rows.append(...items.slice(shown, shown + Math.max(pageSize, shown)).map(rowOf));
    const left = items.length - rows.childElementCount;
    more.textContent = `Show more (${left.toLocaleString('en-US')} left)`;
    more.hidden = left === 0;
    return rows.children[shown];
  }
  more.classList.add('more');
  showPage();
  return element('div', rows, more);
}
