import { isAlias, isMap, isNode, isScalar, isSeq, parseDocument, type Document } from 'yaml';
import { TOO_DEEP, unquoted, type DataDocument, type DataNode } from './tree';

function convert(node: unknown, text: string, document: Document): DataNode {
  const [start = 0, end = 0] = (isNode(node) && node.range) || [];
  const range = { start, end };
  if (isSeq(node)) return { ...range, items: node.items.map((item) => convert(item, text, document)) };
  if (isMap(node)) {
    const entries = node.items.map((pair) => {
      const { value, start, end } = convert(pair.key, text, document);
      return { key: String(value), keyRange: { start, end }, node: convert(pair.value, text, document) };
    });
    return { ...range, entries };
  }
  // Only aliases of scalars are followed, so a document can't multiply itself.
  const scalar = isAlias(node) ? node.resolve(document) : node;
  return { ...unquoted(text, start, end), value: isScalar(scalar) ? String(scalar.value) : null };
}

/** The first document. Every scalar is a string, so that version `1.10` stays as typed. */
export function readYaml(text: string): DataDocument {
  try {
    // A pasted no-break space would change the structure unseen.
    const plain = text.replaceAll('\u00a0', ' ');
    const document = parseDocument(plain, { schema: 'failsafe', uniqueKeys: false, prettyErrors: false });
    const root = convert(document.contents, text, document);
    const error = document.errors.find(({ code }) => code !== 'MULTIPLE_DOCS');
    if (!error) return { root };
    return {
      root,
      fault: { offset: error.pos[0], message: error.message.replace(/^\w/, (c) => c.toLowerCase()) },
    };
  } catch {
    return TOO_DEEP;
  }
}
