import { isMet, type WantedVersion } from '../reference';
import type { Answer, PackageFacts } from './question';

/** Facts from a registry that lets a publisher withdraw single releases. */
export interface YankFacts extends PackageFacts {
  /** Those of `versions` that were withdrawn. */
  yanked: string[];
}

/** Marks a package as removed when every release is yanked, or every one that meets `wanted`. */
export function withYanks(answer: Answer<YankFacts>, wanted?: WantedVersion): Answer {
  if (answer.status !== 'found' || answer.facts.removed || answer.facts.yanked.length === 0) return answer;
  const { facts } = answer;
  const yanked = new Set(facts.yanked);
  const versions = facts.versions.filter((version) => !yanked.has(version));
  const removed =
    versions.length === 0
      ? 'has had all its releases yanked'
      : wanted && isMet(wanted, facts) && !isMet(wanted, { versions })
        ? `has only yanked releases that match "${wanted.text}"`
        : undefined;
  return { ...answer, facts: { ...facts, removed } };
}
