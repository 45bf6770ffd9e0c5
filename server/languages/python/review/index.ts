import type { ReviewRules } from '../../../questions/language';
import { untypedWrongVersions } from '../../../change/hunks/stubs';
import { calleeOf, isCall } from '../../../change/source/statements';
import type { Node } from '../../../change/source/tree';
import { nearestFile, type Tree } from '../../../change/tree';
import { ANY_ERROR, swallowsByClause } from '../../../questions/syntax/swallowed-error';
import { commands } from './commands';
import { marks } from './marks';
import { witness } from './witness';

/** These libraries parse, check or describe a decorated function's arguments by its hints. */
const READS_HINTS = /^(from|import) (fastapi|typer|cyclopts|litestar|ninja|strawberry|beartype|typeguard)\b/m;
const DECORATOR_READING_HINTS = /^@([\w.]+\.)?(tool|resource|prompt|register|validate_call)\b/;

function areHintsRead({ parent, source }: Node): boolean {
  const decorators = parent?.children.filter(({ type }) => type === 'decorator') ?? [];
  return decorators.some(({ text }) => DECORATOR_READING_HINTS.test(text) || READS_HINTS.test(source.text));
}

/** Hints in a signature do nothing at run time, unless they call something or a decorator reads them. */
function isHint(token: Node): boolean {
  const isInHint =
    token.type === '->' ||
    token.above(/^type$/) !== undefined ||
    (token.type === ':' && token.next?.type === 'type');
  // Those in a class body may matter too, as in a dataclass.
  const owner = isInHint ? token.above(/^(block|call|function_definition)$/) : undefined;
  return owner?.type === 'function_definition' && !areHintsRead(owner);
}

/** A project that can be built into a package may be a library. Python and pytest call some names themselves. */
async function isPublic({ text, source }: Node, tree: Tree): Promise<boolean> {
  if (
    /^(__|pytest_|(main|app|application|(lambda_)?handler|create_app|Command|Migration|upgrade|downgrade)$)/.test(
      text,
    )
  )
    return true;
  const manifest = nearestFile(tree, source.file, 'setup.py', 'pyproject.toml');
  const settings = (manifest && (await tree.read(manifest))) ?? '';
  const isPackage = manifest?.endsWith('.py') === true || /^\[build-system\]/m.test(settings);
  return isPackage && !/^package(-mode)? *= *false/m.test(settings) && !text.startsWith('_');
}

// A match stands for "yes", as True does.
const SPOIL =
  '(lambda v: {"bool": False, "Match": None, "str": "zqx", "int": 7919, "float": 7919.5, "list": ["zqx"], "dict": {"zqx": 1}}.get(v.__class__.__name__, v))';

export const rules: ReviewRules = {
  marks,
  isInterpreted: true,
  hasSignificantIndentation: true,
  commands,
  witness,
  isPublic,
  lineComment: '#',
  fileSuppression:
    /^#\s*((flake8|ruff): ?noqa\s*$|mypy: ignore-errors|pylint: (skip-file|disable=all)|type: ignore\s*$)/,
  testSkip:
    /^\s*(@|pytestmark = )(pytest\.mark\.(skip\b|xfail(\s*$|\((reason|strict|raises|\))))|(unittest\.)?(skip\(|expectedFailure))/,
  zeroValue: () => 'None',
  earlyReturn: (value, fn) => (fn.all(/^yield$/).length > 0 ? 'return' : `return ${value}`),
  inPlaceOf: (value) => [`(${value} if 1 else `, ')'],
  crash: 'raise SystemError',
  crashWhereUnlike: (own, other) => `(${own} if (not ${own}) == (not ${other}) else [][0])`,
  wrongVersions: (fn) => untypedWrongVersions(fn, SPOIL, ['"zqx"', '7919', '["zqx"]', '{"zqx": 1}']),
  isDocstring: (type, start, node) =>
    type === 'expression_statement' && /^[ru]?["']/i.test(start) && node().firstNamedChild?.type === 'string',
  isInsignificant: isHint,
  isErased: (statement) =>
    statement.type === 'if_statement'
      ? /^(\w+\.)?TYPE_CHECKING$/.test(statement.child('condition')?.text ?? '') &&
        !statement.child('alternative')
      : statement.type === 'expression_statement' &&
        (/^\w+ = (\w+\.)?(TypeVar|ParamSpec)\(/.test(statement.text) ||
          (/\b(TypedDict|Protocol)\b/.test(statement.parent?.parent?.child('superclasses')?.text ?? '') &&
            !statement.text.includes('='))),
  isPlatformStub: ({ file }) => file.endsWith('.pyi'),
  swallowsError: (node) =>
    swallowsByClause(node) ||
    (isCall(node) && /\bsuppress$/.test(calleeOf(node)) && ANY_ERROR.test(node.text)),
  testDetection: [
    /"PYTEST_(?:CURRENT_TEST|VERSION)"|"_called_from_test"|\bmock\.ANY\b/,
    /"_?(?:pytest|unittest)".*sys\.(?:modules|argv)|sys\.(?:modules|argv).*"_?(?:pytest|unittest)"/,
    /(?=.*(?:inspect\.(?:stack|currentframe)|sys\._getframe|traceback\.(?:extract|format)_stack)\().*"_?(?:py|unit)?test/,
  ],
};
