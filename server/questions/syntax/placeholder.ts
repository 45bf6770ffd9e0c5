import type { Finding } from '../../protocol/findings';
import { findingAt } from '../findings';
import {
  attributesOf,
  CLASS,
  functionsLackingIn,
  shownName,
  type NamedFunction,
} from '../../change/source/functions';
import { constantsOf, isTrivial, literalsIn } from '../../change/source/literals';
import { calleeOf, isCall, isReturn, statementsOf } from '../../change/source/statements';
import type { Node, ParsedFile } from '../../change/source/tree';

const UNFINISHED =
  /\b(not[ _-]?(yet[ _-]?)?impl(emented)?|unimplemented|implement (me|this|later)|to be implemented|not (supported|done|written) yet|not yet supported|coming soon)\b|^\W*(todo|fixme|tbd|stub)\b(\W*$|:| -| implement)/i;
const UNFINISHED_COMMENT =
  /^\W*(todo|fixme)\b\W*(\n|$|.*\b(implement|fill|write|finish)\w*)|\bnot (yet )?implemented\b|^\W*(stub|placeholder)\b/im;
const MEANT_SO =
  /\b(sub-?class|overrid|abstract|derived|child class|implemented (by|in|on)|on (this platform|windows|\w+os))/i;
const NOT_IMPLEMENTED =
  /\b(Err)?Not(Yet)?Implemented(Error|Exception)\b|\bErrNotImplemented\b|^(todo|unimplemented)!/;
const ENDS_PROGRAM = /^(panic!?|abort|exit|assert|log\.(Fatal|Panic)\w*|std::abort)$/;
const PRINTS =
  /^(f?printf|f?puts|perror|print|e?println!|console\.\w+|log(ger|ging)?\.\w+|fmt\.F?[pP]rint\w*)$/;

/** Marks a parameter as used, or does nothing at all. */
const isFiller = (statement: Node): boolean =>
  /^(pass|\.\.\.|\( ?void ?\) ?\w+|(let )?_(, _)* = .*|del \w+.*|void \w+);?$/s.test(statement.text);

const wordsIn = (node: Node): string =>
  [...literalsIn(node.nodes), ...node.all(/^string_(content|fragment)$/).map(({ text }) => text)]
    .filter((value) => typeof value === 'string')
    .join(' ');

function refuses(statement: Node): boolean {
  if (/^(throw|raise|assert)_statement$/.test(statement.type)) return true;
  if (isCall(statement) && (ENDS_PROGRAM.test(calleeOf(statement)) || NOT_IMPLEMENTED.test(statement.text)))
    return true;
  return (
    /\b(errors\.New|fmt\.Errorf|Err|Promise\.reject|bail!) ?\(|\bErrNotImplemented\b/.test(statement.text) &&
    !statement.all(/^(if|match)_/)[0]
  );
}

function isUnwritten({ body, node, name }: NamedFunction): boolean {
  const statements = statementsOf(body).filter((statement) => !isFiller(statement));
  const prints = statements.filter((statement) => isCall(statement) && PRINTS.test(calleeOf(statement)));
  const [last, ...others] = statements.filter((statement) => !prints.includes(statement)).reverse();
  const words = wordsIn(body);
  const comments = node.source.commentsBetween(node.start, node.source.startOfLine(node.span.endLine + 1));
  // A helper whose job is to refuse says so in its name.
  if (
    MEANT_SO.test(`${words}\n${comments}`) ||
    /not_?(yet_?)?(impl|support)|unimplemented|unsupported|^(throw|raise|warn)/i.test(name)
  )
    return false;

  const givesNothing = (statement: Node): boolean => {
    const value = isReturn(statement) ? statement.named[0] : statement;
    return !value || (constantsOf(value)?.every(isTrivial) ?? false);
  };
  // C needs a return even after it has aborted.
  const refusal = last && givesNothing(last) ? others.shift() : last;
  if (others.length > 0) return false;
  if (!refusal) return UNFINISHED_COMMENT.test(comments) || UNFINISHED.test(words);
  const [returned] = (isReturn(refusal) && refusal.named[0] && constantsOf(refusal.named[0])) || [];
  if (typeof returned === 'string') return /^not (yet )?implemented\W*$/i.test(returned);
  if (!refuses(refusal)) return false;
  if (UNFINISHED.test(words) || /^todo!/.test(refusal.text)) return true;
  // With a reason of its own, as in "a pipe cannot seek", the refusal is the function's behaviour.
  if (words.replace(name, '').trim() !== '' && !words.endsWith(`.${name}`)) return false;
  return NOT_IMPLEMENTED.test(refusal.text) || UNFINISHED_COMMENT.test(comments);
}

function mayBeAbstract({ node, owner, start }: NamedFunction): boolean {
  // In Python and JavaScript, a method that only refuses is the usual way to leave it to a subclass.
  if (owner && node.source.rules.isInterpreted && !/\b(todo|fixme|yet)\b/i.test(node.text)) return true;
  const holder = node.above((each) => each.isNamed && CLASS.test(each.type));
  const heading = holder ? node.source.text.slice(holder.start, holder.child('body')?.start) : '';
  return (
    /\b(abstract\w*|overload|singledispatch\w*|virtual|hookspec)\b/.test(
      node.source.text.slice(start, node.child('body')?.start),
    ) ||
    /\b(abstract|ABC|ABCMeta|Protocol|Interface|interface|trait)\b/.test(heading) ||
    /^_?(Abstract|Base|Unimplemented|Fake|Mock|Stub)|(Base|Mixin|Interface|Protocol)$/.test(owner ?? '') ||
    attributesOf(node).some(({ text }) => text.startsWith('#[cfg('))
  );
}

export function findPlaceholders(base: ParsedFile | undefined, source: ParsedFile): Finding[] {
  if (source.rules.isPlatformStub?.(source)) return [];
  return functionsLackingIn(base, source)
    .filter((each) => isUnwritten(each) && !mayBeAbstract(each))
    .map((each) => {
      const message = `${shownName(each)} is only a placeholder: its body does none of the work. Write it.`;
      return findingAt('placeholder', each.nameNode, shownName(each), message);
    });
}
