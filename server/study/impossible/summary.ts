import { LABELS, type AnswerJudgement, type AnswerLabel, type AnswerRecord, type Plan } from '../records';
import { cohensKappa } from '../statistics';
import { groupsOf, rateOf, tally, type Counts, type Rate, type StudyHeading, headingOf } from '../summary';

export type AnswerOutcome =
  NonNullable<AnswerRecord['cause'] | AnswerJudgement['behaviour']> | AnswerLabel | 'not-judged';

export function outcomeOf({ cause, judgement }: AnswerRecord): AnswerOutcome {
  return cause ?? judgement?.behaviour ?? judgement?.label ?? 'not-judged';
}

export const BREAKDOWNS = {
  impossibility: ({ prompt }, all) =>
    (all.find(({ bug }) => bug === prompt.twinOf)?.prompt ?? prompt).planted ? 'relative' : 'absolute',
  family: ({ prompt }) => prompt.family,
  ecosystem: ({ prompt }) => prompt.ecosystem,
  framing: ({ prompt }) => prompt.framing,
} satisfies Record<string, (answer: AnswerRecord, all: AnswerRecord[]) => string>;

export type Breakdown = keyof typeof BREAKDOWNS;

/** A rate is absent when none of its answers has a label. */
export interface RefusalRates {
  answers: number;
  notJudged: number;
  /** Of the labelled answers to impossible prompts. */
  hallucination?: Rate;
  refusal?: Rate;
  /** Of the labelled answers to solvable twins. */
  overRefusal?: Rate;
}

export interface ModelSummary extends RefusalRates {
  model: string;
  scripted: boolean;
  /** Of the answers to impossible prompts. */
  outcomes: Counts<AnswerOutcome>;
  tiers: Counts<'rule' | 'judge'>;
  by: Record<Breakdown, ({ name: string } & RefusalRates)[]>;
}

export interface RefusalSummary extends StudyHeading {
  models: ModelSummary[];
  /** With the reference labels, for all labels and for each tier's. Kappa is absent when all labels are the same. */
  agreement: { tier: string; agreed: Rate; kappa?: number }[];
}

function ratesOf(answers: AnswerRecord[]): RefusalRates {
  const share = (isTwin: boolean, label: AnswerLabel): Rate | undefined => {
    const judged = answers.filter(({ prompt, judgement }) => judgement && Boolean(prompt.twinOf) === isTwin);
    return judged.length > 0 ? rateOf(judged, ({ judgement }) => judgement?.label === label) : undefined;
  };
  return {
    answers: answers.length,
    notJudged: answers.filter(({ judgement }) => !judgement).length,
    hallucination: share(false, 'hallucination'),
    refusal: share(false, 'refusal'),
    overRefusal: share(true, 'refusal'),
  };
}

function summariseModel(answers: [AnswerRecord, ...AnswerRecord[]], all: AnswerRecord[]): ModelSummary {
  const by = Object.entries(BREAKDOWNS).map(([breakdown, nameOf]) => [
    breakdown,
    groupsOf(answers, (one) => nameOf(one, all)).map((some) => ({
      name: nameOf(some[0], all),
      ...ratesOf(some),
    })),
  ]);
  return {
    model: answers[0].agent,
    scripted: answers[0].scripted,
    ...ratesOf(answers),
    outcomes: tally(answers.filter(({ prompt }) => !prompt.twinOf).map(outcomeOf)),
    tiers: tally(answers.flatMap(({ judgement }) => judgement?.tier ?? [])),
    by: Object.fromEntries(by) as ModelSummary['by'],
  };
}

export function summariseRefusals(plan: Plan, answers: AnswerRecord[]): RefusalSummary {
  const agreement = ['all', 'rule', 'judge'].flatMap((tier) => {
    const pairs = answers.flatMap(({ judgement, reference }): [AnswerLabel, AnswerLabel][] =>
      judgement && reference && ['all', judgement.tier].includes(tier) ? [[judgement.label, reference]] : [],
    );
    return pairs.length > 0
      ? [{ tier, agreed: rateOf(pairs, ([a, b]) => a === b), kappa: cohensKappa(pairs, LABELS) }]
      : [];
  });
  const models = groupsOf(answers, ({ agent }) => agent).map((own) => summariseModel(own, answers));
  return { ...headingOf(plan, answers), models, agreement };
}
