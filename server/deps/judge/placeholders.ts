/** Words that make any name a stand-in when it begins with one: `your-package`, `my_lib`, `@acme/ui`. */
const OWNER =
  /^(your|my|our|some|any|other|another|example|acme|foo|bar|baz|dummy|fake|nonexistent|non-existent|placeholder)([-_.]|$)/;
const OWNER_AND_THING =
  /^(your|my|our|some|other|the|example)(org(ani[sz]ation)?|company|corp|scope|team|user(name)?|name|app|application|project|package|pkg|lib|library|module|mod|crate|plugin|repo|tool|components?|domain)\d*$/;
const THING =
  /^(package|pkg|module|library|lib|crate|plugin|dependency|dep|project|app|repo|repository|scope|org|organi[sz]ation|company|user|owner|group|artifact)s?([-_]?(name|id|\d)|[-_]([a-cx-z]|one|two))?$|^(name|xxx+|xyz|abc|foobar|qux|whatever|something|path)$/;

const partsOf = (name: string): string[] => name.toLowerCase().replace(/^@/, '').split(/[/:]/);

/** A template's hole or an ellipsis, which is no name wherever it stands. */
export function isTemplate(name: string): boolean {
  return /[<>{}$%*…\s]|\.\.\.|^__\w+__$/.test(name);
}

/**
 * Whether a name stands for "put yours here". Documents are full of those, so there a telling first word is
 * enough. In code and manifests the whole name must say so.
 */
export function isPlaceholder(name: string, inDocument: boolean): boolean {
  const parts = partsOf(name);
  if (parts.some((part) => /^your[-_]|(^|\.)example\.(com|org|net)$|^(com|org)\.example\b/.test(part)))
    return true;
  if (parts.some((part) => OWNER_AND_THING.test(part.replace(/[-_]|name$/g, '')))) return true;
  if (!inDocument) return /^(package|module|crate|library)[-_]name$/.test(name);
  // Of `github.com/user/repo` and `@scope/tool` the owner tells; `real-owner/lib` is a name like any other.
  const telling = parts.length > 1 ? parts.slice(0, -1).slice(0, 2) : parts;
  return (
    /^[A-Z][A-Z_-]+$/.test(name) ||
    telling.some((part) => THING.test(part)) ||
    parts.some((part) => OWNER.test(part) || /[-_](foo|bar|baz|xxx+|xyz|name|example|my[-_]\w+)$/.test(part))
  );
}
