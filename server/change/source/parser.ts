import { withSyntax } from '../../syntax/parser';
import type { SourceLanguage, SourceRules } from './rules';
import { ParsedFile } from './tree';

/** Larger files are bundles or tables that nobody wrote by hand. */
const LARGEST_SOURCE = 600_000;
const SOURCES_KEPT = 16;
const recent: ParsedFile[] = [];

/** Parses the files of the given languages. */
export class SourceParser<Language extends SourceLanguage = SourceLanguage> {
  constructor(readonly languages: readonly Language[]) {}

  languageOf = (file: string): Language | undefined =>
    this.languages.find((language) => language.review && language.grammarFor?.(file));

  async rulesFor(file: string): Promise<SourceRules | undefined> {
    return this.languageOf(file)?.review?.();
  }

  /** Nothing for a file in another language. The last few are remembered, since a base is asked for at each keystroke. */
  async parse(file: string, text: string | undefined): Promise<ParsedFile | undefined> {
    const [grammar, rules] = [this.languageOf(file)?.grammarFor?.(file), await this.rulesFor(file)];
    if (!grammar || !rules || text === undefined || text.length > LARGEST_SOURCE) return undefined;
    const at = recent.findIndex((each) => each.file === file && each.text === text);
    const known = at < 0 ? undefined : recent.splice(at, 1)[0];
    const source =
      known ?? (await withSyntax(grammar, text, (root) => new ParsedFile(file, rules, text, root)));
    recent.unshift(source);
    recent.splice(SOURCES_KEPT);
    return source;
  }
}
