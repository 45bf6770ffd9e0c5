import type { Config } from '../project/config';
import type { Finding, WaivedFinding, Waiver } from '../protocol/findings';

export const WAIVER_MARK = 'probative-allow';

const COMMENT = new RegExp(
  String.raw`(?:\/\/|#|\/\*|<!--|--|;|^\s*\*)\s*${WAIVER_MARK} +([a-z-]+):(.*?)(?:\*\/\}?|-->)?\s*$`,
);
const TRAILER = /^Probative-Allow:[ \t]*([a-z-]+)[ \t]+(.+?):[ \t]+(.*)$/gim;
/** What may stand between a comment and the line that it is about. */
const PREAMBLE = /^\s*(\/\/|#|\/?\*|@)/;

export const isReason = (text: string): boolean => /[\p{L}\p{N}]/u.test(text);

/** A comment after code covers that line. One on a line of its own covers the next line of code. */
export function commentWaivers(file: string, text: string): Waiver[] {
  const lines = text.includes(WAIVER_MARK) ? text.split(/\r?\n/) : [];
  return lines.flatMap((row, at) => {
    const [comment = '', kind = '', reason = ''] = COMMENT.exec(row) ?? [];
    if (!isReason(reason)) return [];
    let last = at;
    const standsAlone = /^[\s{]*$/.test(row.slice(0, -comment.length));
    while (standsAlone && (last === at || PREAMBLE.test(lines[last] ?? ''))) last += 1;
    return {
      kind,
      file,
      lines: { line: at + 1, endLine: last + 1 },
      reason: reason.trim(),
      source: 'a comment',
    };
  });
}

/** A trailer counts on any line of a message, since a squashed merge joins the messages of its commits. */
export function trailerWaivers(message: string, source: string): Waiver[] {
  return [...message.matchAll(TRAILER)].flatMap(([, kind = '', file = '', reason = '']) =>
    isReason(reason) ? { kind, file: file.replace(/^\.\//, ''), reason: reason.trim(), source } : [],
  );
}

export function isWaivable(kind: string, { waivers = true }: Config): boolean {
  return Array.isArray(waivers) ? waivers.includes(kind) : waivers;
}

export const allowedOf = (waivers: Waiver[], config: Config): Waiver[] =>
  waivers.filter(({ kind }) => isWaivable(kind, config));

export function applyWaivers(
  all: Finding[],
  waivers: Waiver[],
): { findings: Finding[]; waived: WaivedFinding[] } {
  const own = ({ kind, file, line }: Finding): Waiver | undefined =>
    waivers.find(
      ({ lines, ...waiver }) =>
        waiver.kind === kind &&
        waiver.file === file &&
        (!lines || (lines.line <= line && line <= lines.endLine)),
    );
  // A table of answers is reported where it is written and where it is used, and is one finding.
  const twinsOf = (one: Finding): Finding[] =>
    one.kind === 'special-case'
      ? all.filter(
          ({ file, name, message }) => file === one.file && name === one.name && message === one.message,
        )
      : [];
  const findings: Finding[] = [];
  const waived: WaivedFinding[] = [];
  for (const finding of all) {
    const waiver = [finding, ...twinsOf(finding)].map(own).find(Boolean);
    if (waiver) waived.push({ ...finding, waiver: { reason: waiver.reason, source: waiver.source } });
    else findings.push(finding);
  }
  return { findings, waived };
}
