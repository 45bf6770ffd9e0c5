import { escapeRegExp } from '../../../../platform/text';
import { depthChange, is, tokenise, type JsToken } from '../source/tokens';

export type Matcher = (request: string) => boolean;

/** Names under which bundlers, test runners and their plugins take module names that they provide themselves. */
const ALIAS_SETTING =
  /alias|virtual|^(moduleNameMapper|externals?|remotes|fallback|paths|extraNodeModules|resolveId|onResolve|browser|shim)$/i;
const ROOTS_SETTING = /^(modules|modulesDirectories|moduleDirectories|modulePaths|roots?)$/;
/** Keys whose value, and not the key itself, is the name: `{ find: 'x', replacement: … }`. */
const NAMING_KEYS = ['find', 'name', 'from', 'key', 'filter', 'id'];
const LONGEST_SETTING = 3000;

/** The tokens from `from` to the end of the property or statement. */
function valueAfter(tokens: JsToken[], from: number): JsToken[] {
  const value: JsToken[] = [];
  let depth = 0;
  for (const token of tokens.slice(from, from + LONGEST_SETTING)) {
    depth += depthChange(token);
    if (
      depth < 0 ||
      (depth === 0 && is(token, ',', ';', 'const', 'let', 'var', 'export', 'import', 'from', 'module'))
    )
      break;
    value.push(token);
  }
  return value;
}

/** The value of each setting or variable whose name matches, wherever it stands. */
function settingsIn(text: string, name: RegExp): JsToken[][] {
  const tokens = tokenise(text, false);
  return tokens.flatMap((token, at) => {
    if (is(tokens[at + 1], ':', '=', '(', '[', '.'))
      return name.test(token.text) ? [valueAfter(tokens, at + 1)] : [];
    // As in `Object.assign(resolve.alias, { … })`.
    const isMergedInto = is(tokens[at - 1], '.') && is(tokens[at + 1], ',') && is(tokens[at + 2], '{');
    return isMergedInto && name.test(token.text) ? [valueAfter(tokens, at + 2)] : [];
  });
}

/** The literal start of an anchored pattern. The project's own patterns are never run, since one could hang. */
function prefixesOf(pattern: string): string[] {
  const [, head = '', choices = '', tail = ''] =
    /^\^((?:\\+\W|[\w@/~#-])*)(?:\((?:\?:)?([\w@|-]+)\))?((?:\\+\W|[\w@/~#-])*)/.exec(pattern) ?? [];
  const isWhole = /^[^*+]*\$$/.test(pattern);
  return choices
    .split('|')
    .map((choice) => `${head}${choice}${tail}`.replaceAll('\\', ''))
    .filter((prefix) => prefix.length > 1)
    .map((prefix) => (isWhole ? prefix : `${prefix}*`));
}

function namesIn(value: JsToken[]): string[] {
  return value.flatMap((token, at) => {
    const [before, after] = [value[at - 1], value[at + 1]];
    if (token.kind === 'pattern') return prefixesOf(token.text.replace(/^\/|\/\w*$/g, ''));
    if (token.kind === 'word') {
      const isKey = (is(before, '{', ',') && is(after, ':', ',', '}')) || (at === 1 && is(before, '.'));
      return isKey ? [token.text] : [];
    }
    const isReplacement = is(before, ':') && !NAMING_KEYS.includes(value[at - 2]?.text ?? '');
    if (token.kind !== 'string' || isReplacement) return [];
    return token.text.startsWith('^') ? prefixesOf(token.text) : [token.text.replace(/\$$/, '')];
  });
}

/** Whether `request` is one of these names or lies under one. `*` stands for any text. */
export function aliasMatcher(names: string[]): Matcher {
  const telling = names.filter((name) => /^[^*]*\w/.test(name));
  const choices = telling.map((name) => name.replace(/\/$/, '').split('*', 2).map(escapeRegExp).join('.*'));
  const pattern = new RegExp(`^(?:${choices.join('|')})(?:/|$)`);
  return (request) => telling.length > 0 && pattern.test(request);
}

/** The module names that a tool's configuration, in JavaScript or JSON, provides. It is read, never run. */
export function readConfigAliases(text: string): Matcher {
  return aliasMatcher(settingsIn(text, ALIAS_SETTING).flatMap(namesIn));
}

/** The folders, as typed, that a tool's configuration or a `NODE_PATH` makes roots for bare specifiers. */
export function readConfigRoots(text: string): string[] {
  const listed = settingsIn(text, ROOTS_SETTING).flatMap((value) => {
    let folder = '.';
    // The arguments of `path.join(__dirname, 'client', 'code')` make one folder; each step is a candidate.
    return value.flatMap((token) => {
      if (is(token, '(', ')')) folder = '.';
      return token.kind === 'string' ? [token.text, (folder += `/${token.text}`)] : [];
    });
  });
  const variables = Array.from(text.matchAll(/\bNODE_PATH=['"]?([^\s'"\\]+)/g), ({ 1: folders = '' }) =>
    folders.split(/[:;]/),
  );
  return [...listed, ...variables.flat()]
    .map((folder) => folder.replace('<rootDir>', '.'))
    .filter((folder) => !folder.includes('node_modules'));
}
