import type { FromPanel } from '../messages';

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
  look: 'primary' | 'secondary' | 'link',
  onClick: () => void,
  ...children: Child[]
): HTMLButtonElement {
  const node = element<'button'>(`button.${look}`, ...children);
  node.addEventListener('click', onClick);
  return node;
}

const parsedIcons = new Map<string, Node>();

/** `svg` is one of our own images. */
export function icon(svg: string, hue = 'inherit'): HTMLElement {
  const image = parsedIcons.get(svg) ?? new DOMParser().parseFromString(svg, 'image/svg+xml').documentElement;
  parsedIcons.set(svg, image);
  const node = Object.assign(element<'span'>(`span.icon.${hue}`, image.cloneNode(true)), {
    ariaHidden: 'true',
  });
  node.style.color = `var(--vscode-charts-${hue})`;
  return node;
}

export function fileLink(file: string, line?: number): HTMLElement {
  return button(
    'link',
    () => host.postMessage({ type: 'open', file, line }),
    line ? `${file}:${line}` : file,
  );
}

/** A captioned block of text, or none without a text. It scrolls, so the keyboard must be able to reach it. */
export function figure(label: string, text: string | undefined): HTMLElement[] {
  const output = Object.assign(element('pre', text), { tabIndex: 0, role: 'region', ariaLabel: label });
  return text ? [element('figure', element('figcaption', label), output)] : [];
}

const FIRST_PAGE = 20;
const LONGEST_PAGE = 1_000;

/** Shows the first rows, and ever longer pages on request, which keeps thousands quick. */
export function paged<T>(items: T[], rowOf: (item: T) => Node): HTMLElement {
  const rows = element('div');
  const more = button('link', () => showPage()?.querySelector<HTMLElement>('summary, button')?.focus());
  function showPage(): Element | undefined {
    const shown = rows.childElementCount;
    rows.append(
      ...items.slice(shown, shown + Math.min(Math.max(FIRST_PAGE, 4 * shown), LONGEST_PAGE)).map(rowOf),
    );
    const left = items.length - rows.childElementCount;
    more.textContent = `Show more (${left.toLocaleString('en-US')} left)`;
    more.hidden = left === 0;
    return rows.children[shown];
  }
  more.classList.add('more');
  showPage();
  return element('div', rows, more);
}
