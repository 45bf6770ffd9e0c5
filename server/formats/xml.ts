import type * as Xmldom from '@xmldom/xmldom';
import type { Document, Element, Node } from '@xmldom/xmldom';
import { TOO_DEEP, type DataDocument, type DataNode } from './tree';
import { Positions } from './positions';

const TEXT_NODES = new Set([3, 4]);
const isElement = (node: Node): node is Element => node.nodeType === 1;

/** Every hook that plans a command loads the runners, and with them this file. The library is slow to load. */
// eslint-disable-next-line @typescript-eslint/no-require-imports
const xmldom = (): typeof Xmldom => require('@xmldom/xmldom') as typeof Xmldom;

export const serialize = (node: Node): string => new (xmldom().XMLSerializer)().serializeToString(node);

type XmlLocation = { lineNumber?: number; columnNumber?: number };

function convert(element: Element, offsetOf: (place: XmlLocation) => number): DataNode {
  const children = [...element.childNodes];
  const start = offsetOf(element);
  const entries = children.filter(isElement).map((child) => {
    const key = child.localName ?? child.tagName;
    const keyStart = offsetOf(child) + 1;
    return { key, keyRange: { start: keyStart, end: keyStart + key.length }, node: convert(child, offsetOf) };
  });
  if (entries.length > 0) return { start, end: entries.at(-1)?.node.end ?? start, entries };

  const texts = children.filter((child) => TEXT_NODES.has(child.nodeType) && child.nodeValue?.trim());
  const value = texts
    .map((text) => text.nodeValue)
    .join('')
    .trim();
  const [first] = texts;
  const opening = first?.nodeType === 4 ? '<![CDATA['.length : 0;
  const at = first ? offsetOf(first) + opening + (first.nodeValue ?? '').search(/\S/) : start;
  return { start: at, end: at + value.length, value };
}

/**
 * Elements become entries, whose keys may repeat, and an element without children becomes its trimmed text. The root
 * has the document's element as its one entry. Attributes are left out.
 */
export function readXml(text: string): DataDocument {
  const positions = new Positions(text);
  const offsetOf = ({ lineNumber = 1, columnNumber = 1 }: XmlLocation): number =>
    positions.offsetOf(lineNumber, columnNumber);
  // Lesser faults pass, since Maven too takes HTML's entities.
  const parser = new (xmldom().DOMParser)({ onError: () => undefined, normalizeLineEndings: (same) => same });
  const body = text.replace(/^\s*<\?xml\b[^>]*\?>/, (declaration) => declaration.replace(/\S/g, ' '));
  try {
    const { documentElement: top } = parser.parseFromString(body, 'text/xml');
    if (!top) return { fault: { offset: 0, message: 'it has no element' } };
    const node = convert(top, offsetOf);
    return {
      root: { ...node, value: undefined, entries: [{ key: top.localName ?? '', keyRange: node, node }] },
    };
  } catch (error) {
    if (error instanceof RangeError) return TOO_DEEP;
    const { message, locator = {} } = error as Error & { locator?: XmlLocation };
    return {
      fault: {
        offset: offsetOf(locator),
        message: message.replace(/^\w/, (c) => c.toLowerCase()).slice(0, 120),
      },
    };
  }
}

/** The whole DOM, for attributes and for editing. Nothing when the text is not XML, as when its writer was ended half-way. */
export function parseXml(text: string | undefined): Document | undefined {
  try {
    return text
      ? new (xmldom().DOMParser)({ onError: () => undefined }).parseFromString(text.trimStart(), 'text/xml')
      : undefined;
  } catch {
    return undefined;
  }
}

export function elementsIn(parent: Element | null | undefined, name?: string): Element[] {
  return [...(parent?.childNodes ?? [])].filter(
    (node): node is Element => isElement(node) && (name === undefined || node.nodeName === name),
  );
}
