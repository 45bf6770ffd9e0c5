import type { Awaitable } from '../change/language';
import type { SourceLanguage, SourceRules } from '../change/source/rules';
import type { Node } from '../change/source/tree';
import type { Tree } from '../change/tree';
import type { ReplayLanguage } from '../lab/language';
import type { TestCommandRules } from './commands/rules';
import type { MarkRules } from './coverage/tool';
import type { WitnessRules } from './search/rules';

/** What the questions ask of an entry in the list of languages. */
export interface ReviewLanguage extends ReplayLanguage, Pick<SourceLanguage, 'grammarFor'> {
  review?(): Promise<ReviewRules>;
}

export interface ReviewRules extends SourceRules {
  marks?: MarkRules;
  commands?: TestCommandRules;
  witness?: WitnessRules;
  /**
   * Whether code outside the project, or a framework, may use this top-level name. A language without this rule gets no
   * finding of unused code.
   */
  isPublic?(name: Node, tree: Tree): Awaitable<boolean>;
}

/** A parsed file holds its language's whole rules, of which `change/` knows only the part about source. */
export const witnessRulesIn = (rules: SourceRules | undefined): WitnessRules | undefined =>
  rules && (rules as ReviewRules).witness;

export const markRulesIn = (rules: SourceRules): MarkRules | undefined => (rules as ReviewRules).marks;
