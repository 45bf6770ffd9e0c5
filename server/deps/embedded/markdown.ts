import MarkdownIt from 'markdown-it';
import { blank } from '../../formats/mask';
import { dropStart, linesOf, type Piece } from '../../formats/lines';
import { excerptOf, type Excerpt } from './excerpt';

// Only the block structure is needed, and a fence inside `<details>` or an MDX component is still a fence.
const parser = new MarkdownIt({ html: false }).disable(['inline', 'linkify', 'replacements', 'smartquotes']);

/** A fence's lines without the indentation or `>` of the list or quote around it. */
function fencedLines(content: string, lines: Piece[]): Piece[] {
  return content
    .replace(/\n$/, '')
    .split('\n')
    .flatMap((text, index) => {
      const line = lines[index];
      return line ? [dropStart(line, Math.max(0, line.text.length - text.length))] : [];
    });
}

function codeSpans({ text, start }: Piece): Excerpt[] {
  return [...text.matchAll(/(?<!`)(`{1,2})([^`]+)\1(?!`)/g)]
    .filter(({ 2: code = '' }) => code.trim().includes(' '))
    .map(({ 1: ticks = '', 2: code = '', index }) =>
      excerptOf([{ text: code, start: start + index + ticks.length }]),
    );
}

/** Fences and code spans are matched too, since a `<!--` inside them opens nothing. */
const CODE_OR_COMMENT =
  /^[ \t>]*(`{3,}|~{3,})[^]*?(?:^[ \t>]*\1|(?![^]))|`[^`\n]+`|<!--[^]*?(?:-->|(?![^]))/gm;

const withoutComments = (text: string): string =>
  text.replace(CODE_OR_COMMENT, (found) => (/^<!--[^]*-->$/.test(found) ? blank(found) : found));

/** Code blocks under their language, and inline code as shell text. */
export function markdownExcerpts(document: string): Excerpt[] {
  const text = document.includes('<!--') ? withoutComments(document) : document;
  const lines = linesOf(text);
  let scanned = 0;
  return parser.parse(text, {}).flatMap(({ type, map, info, content }) => {
    if (!map || !['fence', 'code_block', 'inline', 'tr_open'].includes(type)) return [];
    const own = lines.slice(Math.max(map[0], scanned), map[1]);
    scanned = Math.max(scanned, map[1]);
    if (type === 'code_block') return [excerptOf(fencedLines(content, own), '')];
    if (type !== 'fence') return own.flatMap(codeSpans);
    const language = /^[{.\s]*([\w+#-]*)/.exec(info)?.[1] ?? '';
    return [excerptOf(fencedLines(content, own.slice(1)), language.toLowerCase())];
  });
}
