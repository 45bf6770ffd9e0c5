import type { FinishedReplay } from './verdict/follow-up';
import type { SourceParser } from '../change/source/parser';
import type { ReviewLanguage } from './language';

/** A finished replay, with a parser for its files. */
export interface ReviewContext extends FinishedReplay {
  parser: SourceParser<ReviewLanguage>;
}
