import { tokenise, type RustToken } from './tokens';

/** A path that a file names. */
export interface PathUse {
  segments: RustToken[];
  /** `import` is one leaf of a `use` tree or an `extern crate`; `mention` is a standard path elsewhere. */
  kind: 'import' | 'mention';
  isGlob: boolean;
  /** It is compiled only under a configuration that may be another toolchain's. */
  isConditional: boolean;
}

export interface RustOutline {
  /** What macros hold is left out, since it may be a template for another crate. */
  paths: PathUse[];
  /** What items and imports are called at any depth, and every word that an item's macro is handed. */
  names: Set<string>;
  /** The macros that are called where an item may stand, outside functions. */
  itemMacros: Set<string>;
}

interface RustScope {
  isMacro: boolean;
  isConditional: boolean;
  /** Items stand here, as in a file or a `mod`. */
  isModule: boolean;
  /** It is handed to a macro that stands for an item. */
  declares: boolean;
}

const ITEM = /^(mod|enum|struct|trait|type|union|macro)$/;
const STANDARD = /^(std|core|alloc)$/;
const MAX_NESTING = 32;
const KEYWORD_BEFORE_NOT = /^(if|while|return|match|in|else|break)$/;
/** Conditions that every toolchain can meet. */
const ORDINARY_CFG = /^(cfg|not|all|any|test|debug_assertions|unix|windows|target_\w+)$/;

class OutlineReader {
  private readonly outline: RustOutline = { paths: [], names: new Set(), itemMacros: new Set() };
  private readonly outer: RustScope[] = [];
  private block: RustScope = { isMacro: false, isConditional: false, isModule: true, declares: false };
  /** Whether the item that is being read has a `cfg` attribute of its own. */
  private hasCfg = false;
  private at = 0;

  constructor(private readonly tokens: RustToken[]) {}

  read(): RustOutline {
    for (let token; (token = this.tokens[this.at]); this.at += 1) {
      if (token.isName) this.readWord(token);
      else if (token.text === '#') this.readAttribute();
      else if (token.text === ';') this.hasCfg = false;
      else if ('{(['.includes(token.text)) this.open(token.text);
      else if ('})]'.includes(token.text)) {
        this.block = this.outer.pop() ?? this.block;
        if (token.text === '}') this.hasCfg = false;
      }
    }
    return this.outline;
  }

  private text(distance: number): string {
    return this.tokens[this.at + distance]?.text ?? '';
  }

  private open(bracket: string): void {
    const { block } = this;
    const isDefinition = this.text(-2) === '!' && this.text(-3) === 'macro_rules';
    const isCall =
      this.text(-1) === '!' &&
      this.tokens[this.at - 2]?.isName === true &&
      !KEYWORD_BEFORE_NOT.test(this.text(-2));
    if (isCall && block.isModule) this.outline.itemMacros.add(this.text(-2));
    if (isDefinition) this.outline.names.add(this.text(-1));
    this.outer.push(block);
    this.block = {
      isMacro: block.isMacro || isCall || isDefinition,
      isConditional: block.isConditional || this.hasCfg,
      isModule: block.isModule && bracket === '{' && this.text(-2) === 'mod',
      declares: block.declares || (isCall && (block.isModule || bracket === '{')),
    };
    if (bracket === '{') this.hasCfg = false;
  }

  private readAttribute(): void {
    const isInner = this.text(1) === '!';
    const name = this.at + (isInner ? 3 : 2);
    if (this.tokens[name - 1]?.text !== '[' || this.tokens[name]?.text !== 'cfg') return;
    let end = name;
    while (end < this.tokens.length && this.tokens[end]?.text !== ']') end += 1;
    if (this.tokens.slice(name, end).every(({ isName, text }) => !isName || ORDINARY_CFG.test(text))) return;
    if (isInner) this.block.isConditional = true;
    else this.hasCfg = true;
  }

  private readWord({ text }: RustToken): void {
    const next = this.tokens[this.at + 1];
    if (this.block.declares) this.outline.names.add(text);
    if (text === 'use' && next?.text !== '<') this.readImport(1);
    else if (text === 'extern' && next?.text === 'crate') this.readImport(2);
    else if (next?.isName && ITEM.test(text)) this.outline.names.add(next.text);
    else if (next?.text === '::' && STANDARD.test(text) && this.text(-1) !== '::')
      this.add(this.readSegments(), 'mention');
  }

  private readImport(keywords: number): void {
    const before = this.outline.paths.length;
    this.at += keywords;
    this.readTree([], 0);
    // Without its semicolon it is half-typed, and may have run into the next line.
    if (this.text(0) !== ';') this.outline.paths.length = before;
    this.at -= 1;
  }

  /** Reads `a::b::c` and stops on its last name. */
  private readSegments(): RustToken[] {
    const segments = this.tokens.slice(this.at, this.at + 1);
    for (
      let next;
      this.text(1) === '::' && (next = this.tokens[this.at + 2])?.isName && next.text !== 'use';
      this.at += 2
    )
      segments.push(next);
    return segments;
  }

  /** Reads a `use` tree and stops after it. */
  private readTree(prefix: RustToken[], depth: number): void {
    if (this.text(0) === '::') this.at += 1;
    const path = [...prefix];
    if (this.tokens[this.at]?.isName && this.text(0) !== 'use') {
      path.push(
        ...this.readSegments().filter(({ text }, index) => text !== 'self' || prefix.length + index === 0),
      );
      this.at += 1;
      if (this.text(0) !== '::') return this.readLeaf(path);
      this.at += 1;
    }
    if (this.text(0) === '*') {
      this.at += 1;
      this.add(path, 'import', true);
    } else if (this.text(0) === '{' && depth < MAX_NESTING) {
      do {
        this.at += 1;
        this.readTree(path, depth + 1);
      } while (this.text(0) === ',');
      if (this.text(0) === '}') this.at += 1;
    }
  }

  private readLeaf(path: RustToken[]): void {
    const isRenamed = this.text(0) === 'as';
    const name = isRenamed ? this.text(1) : (path.at(-1)?.text ?? '');
    if (isRenamed) this.at += 2;
    // `use regex;` and `use anyhow::anyhow;` say nothing about where their first word comes from.
    if (name !== path[0]?.text) this.outline.names.add(name);
    this.add(path, 'import');
  }

  private add(segments: RustToken[], kind: PathUse['kind'], isGlob = false): void {
    const isConditional = this.block.isConditional || this.hasCfg;
    if (!this.block.isMacro && segments.length > 0)
      this.outline.paths.push({ segments, kind, isGlob, isConditional });
  }
}

export function readOutline(text: string): RustOutline {
  return new OutlineReader(tokenise(text)).read();
}
