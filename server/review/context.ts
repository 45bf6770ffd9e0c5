import type { FinishedReplay } from '../replay/follow-up';
import type { SourceParser } from './source/parser';

/** A finished replay, with a parser for its files. */
export interface ReviewContext extends FinishedReplay {
  parser: SourceParser;
}
