import { plainText } from '../../platform/text';
import type { StudyHeading } from '../summary';
import { STYLE } from './style';

/** Text that is HTML already. */
export class Markup {
  constructor(readonly source: string) {}
}

export type Content = Markup | string | number | false | undefined | Content[];

function render(content: Content): string {
  if (content instanceof Markup) return content.source;
  if (Array.isArray(content)) return content.map(render).join('');
  if (content === false || content === undefined) return '';
  return plainText(String(content)).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** A template in which every value is text, unless it came from another such template. */
export function markup(parts: TemplateStringsArray, ...values: Content[]): Markup {
  return new Markup(parts.map((part, at) => part + render(values[at])).join(''));
}

/** The first cell of each row is its heading. */
export function table(headings: Content[], rows: Content[][], className = ''): Markup {
  const head = headings.map((heading) => markup`<th scope="col">${heading}</th>`);
  const body = rows.map(
    ([heading, ...cells]) =>
      markup`<tr><th scope="row">${heading}</th>${cells.map((cell, at) => markup`<td><span class="label">${headings[at + 1]}</span>${cell}</td>`)}</tr>\n`,
  );
  return markup`<div class="scroll"><table class="${className}"><thead><tr>${head}</tr></thead><tbody>${body}</tbody></table></div>`;
}

export function section(title: string, about: string, ...content: Content[]): Markup {
  return markup`<section><h2>${title}</h2><p class="about">${about}</p>${content}</section>\n`;
}

export function folded(title: string, content: Content, isOpen = false): Markup {
  return markup`<details${isOpen && ' open'}><summary>${title}</summary>${content}</details>`;
}

/** One page that needs no other file, and has no script. */
export function page(
  { subjects = [], date }: StudyHeading,
  scope: string,
  warnings: string[],
  content: Content,
): string {
  const title = ['Probative study', subjects.join(', ')].filter(Boolean).join(': ');
  return markup`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title}</title>
<style>${new Markup(STYLE)}</style>
</head>
<body>
<h1>${title}</h1>
<p class="about">${scope}${date && ` Run on ${date}.`}</p>
${warnings.map((text) => markup`<p class="caveat">${text}</p>`)}
${content}
</body>
</html>
`.source;
}
