import { parse } from 'es-module-lexer';
import { is, listAt, tokenise, type JsToken } from '../source/tokens';

/** What one file exports. With `isOpen`, there may be more than reading can tell. */
interface FileExports {
  names: string[];
  /** Modules whose exports it passes on wholesale. */
  passesOn: string[];
  isOpen: boolean;
}

const OPEN: FileExports = { names: [], passesOn: [], isOpen: true };
/** Reading a larger CommonJS bundle token by token would stall the editor. */
const LARGEST_COMMONJS = 400_000;

function requiredAt(tokens: JsToken[], at: number): string | undefined {
  const isCall = is(tokens[at], 'require') && is(tokens[at + 1], '(') && is(tokens[at + 3], ')');
  return isCall && tokens[at + 2]?.kind === 'string' && !is(tokens[at + 4], '.', '(', '[')
    ? tokens[at + 2]?.text
    : undefined;
}

/** Adds what `module.exports = …` exports, where the value begins at `at`. False if reading can't tell. */
function readAssignment(tokens: JsToken[], at: number, into: FileExports): boolean {
  const required = requiredAt(tokens, at);
  if (required) return into.passesOn.push(required) > 0;
  if (!is(tokens[at], '{')) return false;
  const { parts, close } = listAt(tokens, at);
  // For methods, `get` and `async` are taken along with the name: too many names do no harm.
  for (const part of parts)
    into.names.push(...part.slice(0, is(part[1], ':') ? 1 : 3).map(({ text }) => text));
  return (
    !is(tokens[close + 1], '.', '[') &&
    !parts.some((part) => is(part[0], '...', '[', '__proto__') || is(part[1], '['))
  );
}

/** Adds what the use of `exports` at `at` exports. False if the object is passed elsewhere, or a key is computed. */
function readUse(tokens: JsToken[], at: number, into: FileExports): boolean {
  const first = is(tokens[at - 1], '.') ? at - 2 : at;
  const [next, key] = [tokens[at + 1], tokens[at + 2]];
  const isLiteralKey = key?.kind === 'string' && is(tokens[at + 3], ']', ',');
  const isDefined = is(tokens[first - 2], 'defineProperty') && is(next, ',');
  if (key && (is(next, '.') || (isLiteralKey && (is(next, '[') || isDefined))))
    return into.names.push(key.text) > 0;
  if (is(next, '='))
    return first !== at && !is(tokens[first - 1], '=') && readAssignment(tokens, at + 2, into);
  const required = is(tokens[first - 7], '__exportStar') ? requiredAt(tokens, first - 5) : undefined;
  return required !== undefined && into.passesOn.push(required) > 0;
}

/** TypeScript's own helper for `export *`, which names `exports` without exporting anything. */
const STAR_HELPER = /^var __exportStar = .*\r?\n.*\r?\n\};/m;

function readCommonJs(source: string): FileExports {
  const text = source.replace(STAR_HELPER, '');
  // At the top of a module, `this` is the exports too.
  if (text.length > LARGEST_COMMONJS || /\bmodule\s*\[\s*['"]exports|\(\s*module\s*[,)]|^this\./m.test(text))
    return OPEN;
  const tokens = tokenise(text, false);
  const found: FileExports = { names: [], passesOn: [], isOpen: false };
  const isRead = tokens.every((token, at) => !is(token, 'exports') || readUse(tokens, at, found));
  // A file that exports nothing is a stub, which a build tool replaces.
  return isRead && found.passesOn.length + found.names.filter((name) => name !== '__esModule').length > 0
    ? found
    : OPEN;
}

/** The lexer must have been initialised. */
export function readCodeExports(text: string): FileExports {
  try {
    const [, exports, , isModule] = parse(text);
    // Flow's `export type` makes no module of a CommonJS file.
    if (!isModule || /^module\.exports\s*=/m.test(text)) return readCommonJs(text);
    const names = exports.flatMap((one) => (one.type === 'reexport-all' ? [] : [one.name]));
    const passesOn = exports.flatMap((one) => (one.type === 'reexport-all' ? [one.from] : []));
    // The lexer can lose names in a nested pattern or after an initialiser, so those declarations are read generously.
    const declared = Array.from(
      text.matchAll(/\bexport\s+(?:const|let|var)\s*([{[][^=]*)/g),
      ([, pattern = '']) => pattern.match(/[\w$]+/g) ?? [],
    );
    return exports.length > 0 ? { names: [...names, ...declared.flat()], passesOn, isOpen: false } : OPEN;
  } catch {
    return OPEN;
  }
}
