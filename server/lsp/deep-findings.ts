import pLimit from 'p-limit';
import type { TextDocument } from 'vscode-languageserver-textdocument';
import type { Finding } from '../protocol/findings';
import { rangeOf } from './diagnostics';

interface LastLook {
  version: number;
  found: { finding: Finding; underlined: string }[];
}

/** What the last deep look at each open document found. It is shown until the next one, so that typing makes nothing flicker. */
export class DeepFindings {
  private readonly looks = new WeakMap<TextDocument, LastLook>();
  private readonly inTurn = pLimit(1);

  /** Those whose text is still in its place. */
  of(document: TextDocument): Finding[] {
    return (this.looks.get(document)?.found ?? [])
      .filter(({ finding, underlined }) => document.getText(rangeOf(finding)) === underlined)
      .map(({ finding }) => finding);
  }

  /** Makes the next `update` look at this document even if it was clean. */
  outdate(document: TextDocument): void {
    if (this.looks.get(document)?.found.length === 0) this.looks.delete(document);
  }

  /** A clean document is looked at again only once it is edited or outdated. One with findings may be mended by any other file. */
  update(
    document: TextDocument,
    signal: AbortSignal,
    look: (text: string) => Promise<Finding[]>,
  ): Promise<void> {
    return this.inTurn(async () => {
      const { version } = document;
      const last = this.looks.get(document);
      if (signal.aborted || (last?.version === version && last.found.length === 0)) return;
      const findings = await look(document.getText());
      if (document.version !== version) return;
      const found = findings.map((finding) => ({ finding, underlined: document.getText(rangeOf(finding)) }));
      this.looks.set(document, { version, found });
    });
  }
}
