/** `my-lib`, `your_org`, `@somescope`, with the separators taken out. */
const OWNER_AND_THING =
  /^(your|my|our|some|other|the|example)(org(ani[sz]ation)?|company|corp|scope|team|user|name|app|application|project|package|pkg|lib|library|module|mod|crate|plugin|repo|tool|components?|domain)(name)?\d*$/;
const RESERVED = /^your[-_]|(^|\.)example\.(com|org|net)$|^(com|org)\.example\b/;

/** In a document: `my-fancy-theme`, `some-adapter`, `@acme/ui`, `eslint-plugin-foo`. */
const TELLING_WORD =
  /^(my|our|example|acme|foo|placeholder)([-_.]|$)|^(some|any|other|another)[-_][a-z]+$|^(bar|baz|qux|foobar)$|[-_](foo|baz|xxx+|example|(my|your)[-_]?[a-z]+|(package|plugin|module|adapter|preset)[-_]name)$/;
/** In a document: `package-name`, `pkg-a`, `@scope/…`, `github.com/user/…`. */
const THING =
  /^(package|pkg|module|library|lib|crate|plugin|dependency|dep|project|app|repo|repository|scope|org|organi[sz]ation|company|user|owner|group|artifact)s?([-_]?(name|id|\d)|[-_]([a-cx-z]|one|two))?$|^(name|xxx+|xyz|abc|whatever|something)$/;

/** A template's hole or an ellipsis, which is no name wherever it stands. */
export function isTemplate(name: string): boolean {
  return /[<>{}$%*…\s]|\.\.\.|^__\w+__$/.test(name);
}

/**
 * Whether a name stands for "put yours here". Documents are full of those, so there one telling word is
 * enough. In code and manifests the whole name must say so.
 */
export function isPlaceholder(name: string, inDocument: boolean): boolean {
  const parts = name.toLowerCase().replace(/^@/, '').split(/[/:]/);
  if (parts.some((part) => RESERVED.test(part) || OWNER_AND_THING.test(part.replace(/[-_]/g, ''))))
    return true;
  if (!inDocument) return /^(package|module|crate|library)[-_]name$/.test(name);
  // Of `github.com/user/repo` and `@scope/tool` the owner tells; `real-owner/lib` is a name like any other.
  const owners = parts.length > 1 ? parts.slice(0, -1).slice(0, 2) : parts;
  return (
    /^[A-Z][A-Z_-]+$/.test(name) ||
    owners.some((part) => THING.test(part)) ||
    parts.some((part) => TELLING_WORD.test(part))
  );
}
