/** A stretch of a file that is code. */
export interface CodeBlock {
  text: string;
  start: number;
  jsx: boolean;
}

const COMMENT_OR_SCRIPT =
  /<!--[^]*?(?:-->|$)|<script\b((?:"[^"]*"|'[^']*'|[^<>"'])*)(?<!\/)>([^]*?)(?=<\/script|$)/dg;
const FRONT_MATTER = /^\s*---[ \t]*\r?\n([^]*?)(?:\n---|$)/d;
const NOT_CODE =
  /\btype=["'](?!module|(?:text|application)\/(?:java|type)script)|\blang=["'](?![jt]sx?\b|typescript)/;

/** The whole of a source file, or the script blocks of a Vue, Svelte or Astro component. */
export function codeBlocks(file: string, text: string): CodeBlock[] {
  // In a `.ts` file `<T>value` is a cast.
  if (!/\.(vue|svelte|astro)$/.test(file)) return [{ text, start: 0, jsx: !/\.[cm]?ts$/.test(file) }];
  const front = file.endsWith('.astro') ? FRONT_MATTER.exec(text) : null;
  const markupStart = front?.[0].length ?? 0;
  const blocks = front ? [{ text: front[1] ?? '', start: front.indices?.[1]?.[0] ?? 0, jsx: false }] : [];
  for (const { 1: attributes, 2: code = '', indices } of text
    .slice(markupStart)
    .matchAll(COMMENT_OR_SCRIPT)) {
    if (attributes === undefined || NOT_CODE.test(attributes) || attributes.includes('is:inline')) continue;
    blocks.push({
      text: code,
      start: markupStart + (indices?.[2]?.[0] ?? 0),
      jsx: /\blang=["'][jt]sx/.test(attributes),
    });
  }
  return blocks;
}
