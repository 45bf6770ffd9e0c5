import { codeOf, type PythonStatement } from '../../formats/statements';

/**
 * - `optional`: the code is written for the name's absence, which is then no finding.
 * - `doubtful`: its absence may be expected, or may be a mistake that the guard would hide.
 */
export type Guard = 'optional' | 'doubtful';

const MISSING_NAME = /\b(ImportError|ModuleNotFoundError|AttributeError)\b/;
const ANY_ERROR = /^except$|\b(Base)?Exception\b/;
const GIVES_UP = /^(raise\b|((sys|os)\.)?_?(exit|quit)\()/;
const TYPE_CHECKING = /\b(TYPE_CHECKING|MYPY)\b|^if (False|0)$/;
const ENVIRONMENT_TEST = new RegExp(
  [
    /version_info|hexversion|sys\.version|__version__|version(\[.*\])?[<>]|python_?version|PY_?(THON)?_?\d|\bpy\d/,
    /platform|os\.name|implementation|uname|frozen|sys\.modules/,
    /hasattr|getattr|find_spec|find_loader|\bin dir\(|_available|_installed|\b_?(has|have)_/,
    /(\b|_|is)(win(dows|32)?|mac(os|osx)?|osx|darwin|linux|posix|unix|pypy|jython|android|ios|wasm)(\b|_)/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'i',
);

/** The header that opens the `if` or `try` of this clause, and each clause up to this one. */
function clausesUpTo(clause: PythonStatement): PythonStatement[] {
  const clauses = [clause];
  for (let at = clause; /^(elif|else|except)$/.test(at.keyword) && at.previous; at = at.previous)
    clauses.unshift(at.previous);
  return clauses;
}

function guardOfTry(opening: PythonStatement): Guard | undefined {
  const importsOnly =
    opening.body.length <= 3 && opening.body.some(({ keyword }) => /^(import|from)$/.test(keyword));
  let guard: Guard | undefined;
  for (let handler = opening.next; handler?.keyword === 'except'; handler = handler.next) {
    const [isNamed, isAny] = [MISSING_NAME.test(codeOf(handler)), ANY_ERROR.test(codeOf(handler))];
    const givesUp = handler.body.some((statement) => GIVES_UP.test(codeOf(statement)));
    if ((isNamed || (isAny && importsOnly)) && !givesUp) return 'optional';
    if (isNamed || isAny) guard = 'doubtful';
  }
  return guard;
}

function guardOfClause(clause: PythonStatement): Guard | undefined {
  if (clause.keyword === 'with') {
    const code = codeOf(clause);
    return MISSING_NAME.test(code) || /suppress\((Base)?Exception/.test(code) ? 'optional' : undefined;
  }
  if (clause.keyword === 'def' || clause.keyword === 'class') {
    for (let above = clause.previous; above?.keyword === '@'; above = above.previous)
      if (/skip|xfail/i.test(codeOf(above))) return 'doubtful';
    return undefined;
  }
  const clauses = clausesUpTo(clause);
  if (clauses[0]?.keyword === 'try') {
    const guard = guardOfTry(clauses[0]);
    return clause.keyword === 'try' || guard === 'optional' ? guard : undefined;
  }
  if (clauses[0]?.keyword !== 'if') return undefined;
  if (clauses.some((one) => ENVIRONMENT_TEST.test(codeOf(one)))) return 'optional';
  return TYPE_CHECKING.test(codeOf(clause)) ? 'doubtful' : undefined;
}

/** What the blocks around a statement say about the names that it uses. */
export function guardOf(statement: PythonStatement): Guard | undefined {
  let guard: Guard | undefined;
  for (let clause = statement.parent; clause && guard !== 'optional'; clause = clause.parent)
    guard = guardOfClause(clause) ?? guard;
  return guard;
}

/** Whether the statement itself tests the release, as in `a.new if sys.version_info >= (3, 20) else a.old`. */
export function testsEnvironment(statement: PythonStatement): boolean {
  return (
    /version_info|__version__/.test(codeOf(statement)) &&
    statement.tokens.some(({ text }) => /^(if|and|or)$/.test(text))
  );
}
