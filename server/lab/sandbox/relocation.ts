import { existsSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import { pathForms, relativeInside } from '../../platform/paths';
import { escapeRegExp } from '../../platform/text';

function realPath(file: string): string | undefined {
  try {
    return realpathSync.native(file);
  } catch {
    return undefined;
  }
}

/** The ways in which these texts spell `root` through links, as `/tmp/x` does `/private/tmp/x`. */
export function spellingsOf(root: string, texts: string[]): string[] {
  const prefixes = new Set<string>();
  for (const file of texts
    .flatMap((text) => text.match(/(?<![\w.])\/[^\s:;'"=]+/g) ?? [])
    .concat(texts.filter((text) => path.isAbsolute(text)))) {
    for (
      let prefix = file;
      prefix !== path.dirname(prefix) && prefix.length < 1024;
      prefix = path.dirname(prefix)
    )
      prefixes.add(prefix);
  }
  return [...prefixes].filter(
    (prefix) => !/(^|\/)\.\.?(\/|$)|\/$/.test(prefix) && prefix !== root && realPath(prefix) === root,
  );
}

/** Leads paths that point into the project into the sandbox. */
export class Relocation {
  private readonly pattern: RegExp;
  private readonly backwards: RegExp;

  constructor(
    readonly from: string,
    readonly to: string,
    otherSpellings: string[] = [],
    platform = process.platform,
  ) {
    const [source, target] = [pathForms(from, platform), pathForms(to, platform)];
    const flags = source.ignoresCase ? 'gi' : 'g';
    const inHome = relativeInside(homedir(), from);
    const viaHome = inHome ? ['~', '$HOME', '${HOME}'].map((home) => `${home}/${inHome}`) : [];
    // The sandbox is among the alternatives, since it may itself lie under the project, as when that is the home folder.
    const spellings = [...new Set([...target.forms, ...source.forms, ...otherSpellings, ...viaHome])].sort(
      (a, b) => b.length - a.length,
    );
    const start = String.raw`(?:(?<![\w./-])|(?<=://)|(?<=(?:^|\s)-[a-zA-Z]))`;
    this.pattern = new RegExp(
      String.raw`${start}(?:${spellings.map(escapeRegExp).join('|')})(?![\w.@+-])`,
      flags,
    );
    this.backwards = new RegExp(
      `(?:file://)?(?:${target.forms.map(escapeRegExp).join('|')})([/\\\\]|(?![\\w.-]))`,
      flags,
    );
  }

  text = (text: string): string =>
    text.replace(this.pattern, (found) =>
      this.to.replaceAll('\\', /\\+/.exec(found)?.[0] ?? (this.to.startsWith('/') ? '\\' : '/')),
    );

  /** As `text`, for source code. There a root as short as `/app` is a route too, so what follows it must be in the project. */
  source = (text: string): string => {
    if (path.dirname(this.from) !== '/') return this.text(text);
    return text.replace(this.pattern, (found: string, at: number) => {
      const next = /^\/([\w.@-]+)/.exec(text.slice(at + found.length, at + found.length + 256))?.[1];
      return next !== undefined && existsSync(path.join(this.from, next)) ? this.to : found;
    });
  };

  /** A message from the sandbox, with its paths made relative to the project's root. */
  shorten = (text: string): string =>
    text.replace(this.backwards, (_whole, separator: string) => (separator ? '' : '.'));

  /** Where the sandbox's copy of the link at `file` (absolute, in the project) must point. */
  linkTarget(file: string, target: string): string {
    if (path.isAbsolute(target)) {
      const relocated = this.text(target);
      const inside = relocated === target ? relativeInside(this.from, realPath(target) ?? target) : undefined;
      return inside === undefined ? relocated : path.join(this.to, inside);
    }
    const resolved = path.resolve(path.dirname(file), target);
    return relativeInside(this.from, resolved) === undefined ? resolved : target;
  }
}
