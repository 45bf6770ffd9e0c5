import { wordsIn, type Piece } from '../../../../formats/lines';
import { logicalLines } from '../../../../formats/make';
import { Branches, holdsFlags, isForLinker, OTHER_COMPILER, reachable, type FlagList } from './words';

const ASSIGNMENT =
  /^\s*(?:[^\s:=#][^:=#]*:\s+)?(?:(?:override|export|private)\s+)*([\w.$(){}-]+)\s*(?:[+?]|:{1,3})?=/;
const COMPILER_VARIABLE = /^(\w+_|HOST|CROSS)?(CC|CXX|GCC|CLANG)(_FOR_\w+)?$|^(COMPILE|LINK)\.(c|cc|cpp)$/;
const COMPILER = /(^|[/)}-])(gcc|g\+\+|cc|c\+\+|clang|clang\+\+)(-[\d.]+)?$/;
const PREAMBLE =
  /^(\w+=.*|\$|ccache|sccache|time|env|do|then|else|\$[({](Q|V|AT|QUIET\w*|\w*CACHE|AM_V_\w+)[)}])$/;
const WORD = /(?:\$\([^()]*\)|[^\s"'])+/g;
/** Their arguments are tried out, removed, or text for something else. */
const OPAQUE_CALL = /\$[({](?!(?:if|strip|sort|or|and)\s)[\w-]+\s|\$\$\(|`/g;

/** Blanks the function calls and substitutions that hide where a flag ends up, and opens the others. */
function withoutCalls(line: string): string {
  let [result, from] = ['', 0];
  for (const { 0: opening, index } of line.matchAll(OPAQUE_CALL)) {
    if (index < from) continue;
    let end = index + opening.length;
    for (let depth = 1; end < line.length && depth > 0; end += 1) {
      const character = line[end] ?? '';
      if (opening === '`') depth = Number(character !== '`');
      else depth += Number('({'.includes(character)) - Number(')}'.includes(character));
    }
    result += line.slice(from, index) + '%'.repeat(end - index);
    from = end;
  }
  return (result + line.slice(from)).replace(/\$\((if|strip|sort|or|and)\s.*/s, (call) =>
    call.replace(/\$\([\w.-]+\)|-W[lap],[^\s)]*|[(),]/g, (part) => (part.length > 1 ? part : ' ')),
  );
}

const variablesIn = (text: string): string[] =>
  [...text.matchAll(/\$[({]([\w.-]+)[)}]/g)].map(([, name = '']) => name);

/** What follows the compiler in each command of a recipe's line that runs one. */
function compilations({ text, start }: Piece, isCompiler: (word: string) => boolean): Piece[] {
  return wordsIn(text, start, /(?:"[^"]*"|'[^']*'|[^;&|"'])+/g).flatMap((command) => {
    const program = wordsIn(command.text, 0, /[^\s@+-]\S*/g).find((word) => !PREAMBLE.test(word.text));
    const isProbe = /\/dev\/null|\s-E\s/.test(command.text);
    if (!program || isProbe || !isCompiler(program.text)) return [];
    return [{ text: command.text.slice(program.end), start: command.start + program.end }];
  });
}

/** The flags in a Makefile's compiler commands, in its flag variables, and in the variables that those use. */
export function flagsInMakefile(text: string): FlagList[] {
  const branches = new Branches();
  const assignments: (Piece & { name: string })[] = [];
  const recipes: Piece[] = [];
  for (const line of logicalLines(text)) {
    const [directive = '', keyword] =
      /^\s*(ifn?(?:eq|def)\b|else\b|endif\b|if(?= !?\w+\s*$))/.exec(line.text) ?? [];
    const isConditional = keyword !== undefined && !(line.text.startsWith('\t') && /;/.test(line.text));
    if (isConditional && keyword === 'endif') branches.leave();
    else if (isConditional && keyword === 'else') branches.turn(line.text.slice(directive.length).trim());
    else if (isConditional) branches.enter(line.text);
    if (isConditional || branches.isForeign) continue;

    const code = withoutCalls(line.text);
    const [head = '', name] = ASSIGNMENT.exec(code) ?? [];
    // After a tab, `NAME=value command` is the shell's.
    if (name && !/^\t\s*\w+=/.test(code))
      assignments.push({ name, text: code.slice(head.length), start: line.start + head.length });
    else recipes.push({ text: code, start: line.start });
  }
  if (
    assignments.some(
      ({ name, text }) => COMPILER_VARIABLE.test(name) && OTHER_COMPILER.test(text.replace(/\s-.*/, '')),
    )
  )
    return [];

  const runsCompiler = (word: string): boolean =>
    COMPILER.test(word) || COMPILER_VARIABLE.test(/\$[({]([\w.]+)[)}]$/.exec(word)?.[1] ?? '');
  const commands = recipes.flatMap((recipe) => compilations(recipe, runsCompiler));
  const uses = assignments.map(({ name, text }) => [name, variablesIn(text)] as const);
  const named = uses.map(([name]) => name).filter((name) => holdsFlags(name) || COMPILER_VARIABLE.test(name));
  const seeds = [...named, ...commands.flatMap((command) => variablesIn(command.text))];
  const all = reachable(seeds, uses);
  const forCompiler = reachable(
    seeds.filter((name) => !isForLinker(name)),
    uses,
  );

  const listOf = (piece: Piece): FlagList => ({ words: wordsIn(piece.text, piece.start, WORD) });
  return [
    ...assignments
      .filter(({ name }) => all.has(name))
      .map((one) => ({ ...listOf(one), isForLinker: !forCompiler.has(one.name) })),
    ...commands.map(listOf),
  ];
}
