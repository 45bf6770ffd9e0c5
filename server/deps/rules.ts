import { escapeRegExp } from '../platform/text';
import { globMatcher, type Config } from '../project/config';

/** What probative.json exempts. */
export interface Rules {
  config: Config;
  isIgnored: (file: string) => boolean;
  isAllowed: (name: string) => boolean;
}

/** In `allow`, `*` stands for any text, and a package covers its subpaths. */
export function rulesOf(config: Config): Rules {
  const { ignore, allow = [] } = config;
  const choices = allow.map((pattern) => pattern.split(/\*+/).map(escapeRegExp).join('.*'));
  const allowed = new RegExp(`^(?:${choices.join('|')})(?:/|$)`, 'i');
  return {
    config,
    isIgnored: globMatcher(ignore),
    isAllowed: (name) => allow.length > 0 && allowed.test(name),
  };
}
