import { blank } from '../../../../formats/mask';
import type { Range } from '../../../../formats/positions';

/** Includes come first, since `//` and quotes mean nothing inside their brackets. */
const TOKEN =
  /#[ \t]*include[ \t]*<[^>\n]*>|\/\/(?:\\\r?\n|.)*|\/\*[^]*?(?:\*\/|$)|\b(?:u8|[uUL])?R"([^\s()\\]{0,16})\([^]*?(?:\)\1"|$)|"(?:[^"\\\n]|\\[^])*"|(?<![\da-fA-F])'(?:[^'\\\n]|\\.){1,8}'/g;
const DIRECTIVE = /^[ \t]*#[ \t]*(\w+)((?:\\\r?\n|.)*)/gm;
/** Conditions that hold in an ordinary build, and say nothing about which headers exist. */
const ORDINARY = /^\s*(1|!?\s*(defined\b)?[\s(]*(__cplusplus|N?DEBUG|__linux__|__linux)[\s)]*)\s*$/;
const NEVER = /^[\s(]*(0|false)[\s)]*(&&[^|]*)?$/;

export interface Include extends Range {
  name: string;
  isAngled: boolean;
  /** It is under a condition on the platform, a feature or a version. */
  isConditional: boolean;
}

interface Branch {
  state: 'plain' | 'conditional' | 'dead';
  /** An earlier branch is always taken. */
  isSettled: boolean;
}

function stateOf(condition: string): Branch['state'] {
  return NEVER.test(condition) ? 'dead' : ORDINARY.test(condition) ? 'plain' : 'conditional';
}

/** `#ifndef NAME` with a `#define NAME` that has no value next, or as the file's first directive. */
function isIncludeGuard(directives: RegExpExecArray[], at: number): boolean {
  const [[, verb, condition = ''] = [], [, nextVerb, definition = ''] = []] = directives.slice(at, at + 2);
  const name = (verb === 'ifndef' ? /^\s*(\w+)/ : /^\s*!\s*defined[\s(]*(\w+)[\s)]*$/).exec(condition)?.[1];
  return (
    nextVerb === 'define' &&
    name !== undefined &&
    (at === 0 ? definition.trim().startsWith(name) : definition.trim() === name)
  );
}

/** The includes that can take effect. Those that `__has_include` asks about are left out. */
export function scanIncludes(text: string): Include[] {
  if (!text.includes('include')) return [];
  const code = text.replace(TOKEN, (token) =>
    /^["#']/.test(token) && !token.includes('\n') ? token : blank(token),
  );
  const probed = new Set(code.match(/(?<=has_include\w{0,8}\s{0,9}\(\s{0,9}[<"])[^>"\n]+/gi));
  const directives = [...code.matchAll(DIRECTIVE)];
  const branches: Branch[] = [];
  const includes: Include[] = [];
  for (const [at, { 0: line, 1: verb = '', 2: rest = '', index }] of directives.entries()) {
    const open = branches.at(-1);
    if (/^if(n?def)?$/.test(verb)) {
      branches.push({
        state: isIncludeGuard(directives, at) ? 'plain' : stateOf(rest),
        isSettled: rest.trim() === '1',
      });
    } else if (open && /^el(se|if)/.test(verb)) {
      const afterDead = verb === 'else' && open.state === 'dead';
      open.state = open.isSettled || NEVER.test(rest) ? 'dead' : afterDead ? 'plain' : 'conditional';
    } else if (verb === 'endif') branches.pop();
    else if (verb === 'include' && branches.every(({ state }) => state !== 'dead')) {
      const [, lead = '', name] = /^(\s*[<"])([^>"\n]+)[>"]/.exec(rest) ?? [];
      if (!name || probed.has(name)) continue;
      const start = index + line.length - rest.length + lead.length;
      const isConditional = branches.some(({ state }) => state === 'conditional');
      includes.push({ name, start, end: start + name.length, isAngled: lead.endsWith('<'), isConditional });
    }
  }
  return includes;
}
