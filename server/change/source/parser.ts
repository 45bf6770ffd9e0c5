import QuickLRU from 'quick-lru';
import { withSyntax } from '../../syntax/parser';
import type { SourceLanguage, SourceRules } from './rules';
import { ParsedFile } from './tree';

/** Larger files are bundles or tables that nobody wrote by hand. */
const LARGEST_SOURCE = 600_000;
/** The editor asks for the base of a file at each keystroke. */
const recent = new QuickLRU<string, ParsedFile>({ maxSize: 8 });

/** Parses the files of the given languages. */
export class SourceParser<Language extends SourceLanguage = SourceLanguage> {
  constructor(readonly languages: readonly Language[]) {}

  languageOf = (file: string): Language | undefined =>
    this.languages.find((language) => language.review && language.grammarFor?.(file));

  async rulesFor(file: string): Promise<SourceRules | undefined> {
    return this.languageOf(file)?.review?.();
  }

  /** Returns undefined for a file in another language, or one that is too large. */
  async parse(file: string, text: string | undefined): Promise<ParsedFile | undefined> {
    const [grammar, rules] = [this.languageOf(file)?.grammarFor?.(file), await this.rulesFor(file)];
    if (!grammar || !rules || text === undefined || text.length > LARGEST_SOURCE) return undefined;
    const known = recent.get(`${file}\0${text}`);
    const source =
      known ?? (await withSyntax(grammar, text, (root) => new ParsedFile(file, rules, text, root)));
    recent.set(`${file}\0${text}`, source);
    return source;
  }
}
