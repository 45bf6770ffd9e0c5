// A witness for each changed function that no test backs.
import type { Finding } from '../../protocol/findings';
import type { SearchSummary } from '../../protocol/review';
import { findingOnLines } from '../findings';
import type { Hunk } from '../../change/hunks/hunks';
import { changesBetween, rowsOf, tokensOf } from '../../change/hunks/rows';
import { shownName } from '../../change/source/functions';
import type { Node } from '../../change/source/tree';
import { witnessRulesIn } from '../language';
import { filesNaming } from './naming';
import { REAL_SEARCH, type SearchSession } from './session';
import { targetsIn, type SearchTarget } from './targets';
import { keepsParameters } from './witness';
import { callOf, JUDGE, told } from './wording';

const MOST_TARGETS = 8;

/** `agreed` counts the inputs that did, where the search has covered the whole change and found no witness. */
export async function findWitnesses(
  session: SearchSession,
): Promise<{ findings: Finding[] } & Pick<SearchSummary, 'agreed' | 'isOutOfTime'>> {
  const { replay } = session;
  const findings: Finding[] = [];
  const subjects = session.hunks.filter((hunk) => session.examined(hunk));
  const backed = subjects.filter((hunk) => session.examined(hunk)?.state === 'backed');
  const open = subjects.filter(
    (hunk) => /^un(proven|reached)$/.test(session.examined(hunk)?.state ?? '') && !hunk.passesErrorOn,
  );
  const [found, changed]: [SearchTarget[], Node[]] = [[], []];
  for (const file of new Set(open.filter(({ rules }) => witnessRulesIn(rules)).map((hunk) => hunk.file))) {
    const [base, source] = [
      await replay.parser.parse(file, await replay.change.base.read(file)),
      await session.sourceOf(file),
    ];
    if (!base || !source) continue;
    const own = open.filter((hunk) => hunk.file === file);
    found.push(
      ...targetsIn(source, own, backed).filter(
        ({ fn }) => !own.some((hunk) => hunk.kind === 'new-function' && hunk.fn?.key === fn.key),
      ),
    );
    changed.push(
      ...changesBetween(rowsOf(base, []), rowsOf(source, [])).flatMap(({ removed, added }) =>
        tokensOf([...removed, ...added]),
      ),
    );
  }
  const targets = found.sort((a, b) => a.distance - b.distance).slice(0, MOST_TARGETS);
  if (targets.length === 0) return { findings };
  if (!session.hasTimeForWitness) return { findings, isOutOfTime: true };

  const [searches, confirmed] = await session.compare(targets, replay.change.base.files, changed);
  for (const { witness, test } of confirmed) {
    const { target, before, result } = witness;
    const { source, span } = target.fn.node;
    const { line } =
      target.hunks.find((hunk) => span.line <= hunk.line && hunk.line <= span.endLine) ??
      target.hunks[0] ??
      span;
    const facts = `${callOf(witness)} ${told(witness, before, 'past')} and now ${told(witness, result, 'present')}, and no test notices.`;
    const about = {
      file: source.file,
      name: shownName(target.fn),
      message: replay.redact(test ? `${facts} ${JUDGE}` : facts),
    };
    const isForCallers =
      target.rules.accessOf(target.fn) === 'public' &&
      (await keepsParameters(replay, target)) &&
      (await filesNaming(replay, target)).length > 0;
    const breaksCallers = witness.isTyped && 'value' in before && isForCallers;
    findings.push({
      ...findingOnLines('untested-behaviour', about, { line, endLine: line }, source.text),
      test,
      breaksCallers,
    });
  }
  const real = searches.filter(({ agreed }) => agreed >= REAL_SEARCH);
  const isCovered = (hunk: Hunk): boolean =>
    session.examined(hunk)?.state === 'unproven' &&
    session.examined(hunk)?.unreached.length === 0 &&
    real.some(({ target }) => target.hunks.includes(hunk));
  const isClean = !searches.some(({ witness }) => witness) && subjects.every(isCovered);
  if (isClean) return { findings, agreed: real.reduce((sum, { agreed }) => sum + agreed, 0) };
  return { findings, isOutOfTime: (findings.length === 0 && !session.hasTimeFor(0)) || undefined };
}
