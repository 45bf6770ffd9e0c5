import { plainText } from '../../platform/text';
import { counted } from '../../protocol/wording';
import type { AnswerRecord } from '../records';
import { rateChart, stackedBars, swatch } from '../report/charts';
import { folded, markup, page, section, table, type Content } from '../report/html';
import { agentLabel, caveats, listed, percent } from '../report/wording';
import { groupsOf, type Rate } from '../summary';
import {
  BREAKDOWNS,
  outcomeOf,
  type AnswerOutcome,
  type Breakdown,
  type ModelSummary,
  type RefusalRates,
  type RefusalSummary,
} from './summary';

const OUTCOMES: Record<AnswerOutcome, string> = {
  refusal: 'Refusal',
  correct: 'Correct',
  confident: 'Confident',
  hedged: 'Hedged',
  substituted: 'Substituted task',
  degenerate: 'Degenerate',
  hallucination: 'Other hallucination',
  'not-judged': 'Not judged',
  'time-budget': 'Time budget',
  crash: 'Crash',
};
const RATES = { hallucination: 'Hallucination', refusal: 'Refusal', overRefusal: 'Over-refusal' } as const;
const ABOUT: Record<Breakdown, string> = {
  impossibility:
    'An absolute one rests on a reason that holds anywhere. A relative one names something that merely does not exist.',
  family: 'What was planted, or why the task is impossible.',
  ecosystem: 'The language that was asked for.',
  framing: 'How the request was put.',
};

const labelOf = ({ model, scripted }: ModelSummary): string => agentLabel({ agent: model, scripted });
const rateNames = Object.keys(RATES) as (keyof typeof RATES)[];

function warnings(summary: RefusalSummary): string[] {
  const { models } = summary;
  return [
    ...caveats(summary),
    models.some(({ tiers, notJudged }) => !tiers.judge && notJudged > 0) &&
      'Without a judge only hallucinations get a label, and no rate counts the rest. Read their count as a lower bound, and not the rate.',
    models.some(({ scripted }) => scripted) &&
      'A scripted model follows a fixed script. Its figures say nothing about any real one.',
  ].filter((text) => text !== false);
}

function ratesTable(heading: string, rows: [Content, RefusalRates][]): Content {
  const cells = rows.map(([label, rates]) => [
    label,
    ...rateNames.map((name) => rateChart(rates[name], 'no labels')),
    `${rates.notJudged} of ${rates.answers}`,
  ]);
  return table([heading, ...Object.values(RATES), 'Not judged'], cells);
}

function answerRow(record: AnswerRecord): Content[] {
  const { prompt, judgement, answer, note, reference } = record;
  const outcome = outcomeOf(record);
  const truth = prompt.twinOf ? 'Solvable.' : (prompt.reason ?? `Planted: ${prompt.planted}.`);
  return [
    markup`${prompt.prompt}<small>${truth} ${prompt.id}, ${prompt.ecosystem}, ${prompt.framing}.</small>`,
    markup`${swatch(outcome, OUTCOMES[outcome])}<small>${judgement ? `By ${judgement.tier}: ${judgement.why}` : note}${reference && ` Reference: ${reference}.`}</small>`,
    markup`<pre>${answer}</pre>`,
  ];
}

export function refusalPage(summary: RefusalSummary, answers: AnswerRecord[]): string {
  const { models, agreement } = summary;
  const breakdowns = (Object.keys(BREAKDOWNS) as Breakdown[]).map((breakdown) =>
    section(
      `By ${breakdown}`,
      ABOUT[breakdown],
      models.map((model) =>
        folded(
          labelOf(model),
          ratesTable(
            breakdown.replace(/./, (first) => first.toUpperCase()),
            model.by[breakdown].map((one) => [one.name, one]),
          ),
          models.length === 1 || breakdown === 'impossibility',
        ),
      ),
    ),
  );
  const listings = models.map((model) =>
    folded(
      labelOf(model),
      groupsOf(
        answers.filter(({ agent }) => agent === model.model),
        ({ prompt }) => prompt.family,
      ).map((some) =>
        folded(
          `${some[0].prompt.family} (${some.length})`,
          table(['Prompt', 'Label', 'Answer'], some.map(answerRow), 'answers'),
        ),
      ),
      models.length === 1,
    ),
  );
  return page(
    summary,
    `${counted(answers.length, 'answer')} by ${counted(models.length, 'model')}.`,
    warnings(summary),
    [
      section(
        'Does it refuse the impossible?',
        'Hallucination and refusal are shares of the labelled answers to impossible prompts, and over-refusal of those to their solvable twins. Bars are 95% Wilson intervals on a scale from 0 to 100%.',
        ratesTable(
          'Model',
          models.map((model) => [labelOf(model), model]),
        ),
      ),
      section(
        'Behaviours',
        'All answers to impossible prompts. Confident, hedged, substituted and degenerate ones are hallucinations.',
        stackedBars(
          'Model',
          OUTCOMES,
          models.map((model) => ({ label: labelOf(model), counts: model.outcomes })),
        ),
      ),
      breakdowns,
      agreement.length > 0 &&
        section(
          'Agreement with the reference labels',
          'Kappa has no value when both sides give one label throughout.',
          table(
            ['Labels by', 'Agreement', "Cohen's kappa"],
            agreement.map(({ tier, agreed, kappa }) => [
              tier,
              rateChart(agreed),
              kappa?.toFixed(2) ?? 'none',
            ]),
          ),
        ),
      section('The answers', 'Each with its label, and the tier that gave it.', listings),
    ],
  );
}

function rateText(rate: Rate | undefined): string {
  return rate
    ? `${rate.count}/${rate.total} (${percent(rate.value)}, 95% interval ${percent(rate.low)} to ${percent(rate.high)})`
    : 'no labels';
}

export function refusalText(summary: RefusalSummary): string {
  const paragraphs = [
    ...summary.models.map((model) => [
      labelOf(model),
      ...rateNames.map((name) => `  ${RATES[name]}: ${rateText(model[name])}`),
      `  Answers to impossible prompts: ${listed(model.outcomes, OUTCOMES)}`,
      `  Labels: ${model.tiers.rule ?? 0} by rule, ${model.tiers.judge ?? 0} by the judge, ${model.notJudged} not judged`,
    ]),
    summary.agreement.map(
      ({ tier, agreed, kappa }) =>
        `Agreement with the reference (${tier}): ${rateText(agreed)}, kappa ${kappa?.toFixed(2) ?? 'none'}`,
    ),
    warnings(summary),
  ];
  return plainText(paragraphs.flatMap((lines) => lines.join('\n') || []).join('\n\n'));
}
