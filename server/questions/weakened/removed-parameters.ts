// A test that passes an argument by its position never names the parameter that the change removed.
import {
  functionsIn,
  givenParametersOf,
  parametersOf,
  type NamedFunction,
} from '../../change/source/functions';
import { isName } from '../../change/source/names';
import type { SourceParser } from '../../change/source/parser';
import { argumentsOf, calleeOf, isCall } from '../../change/source/statements';
import type { Node } from '../../change/source/tree';
import type { Change } from '../../change/tree';

/** For each function that lost a parameter, how many of its leading ones stayed as they were. */
export type KeptParameters = Map<string, number>;

const parameterNames = ({ node }: NamedFunction): (string | undefined)[] =>
  givenParametersOf(node).map((each) => each.tokens.find(isName)?.text);

const hasRest = ({ node }: NamedFunction): boolean =>
  parametersOf(node)?.named.some(({ text }) => /^(\.\.\.|\*)/.test(text)) ?? false;

export async function keptParameters(
  parser: SourceParser,
  { base, candidate, production }: Change,
): Promise<KeptParameters> {
  const kept: KeptParameters = new Map();
  for (const file of production) {
    const [earlier, later] = [
      await parser.parse(file, await base.read(file)),
      await parser.parse(file, await candidate.read(file)),
    ];
    if (!earlier || !later) continue;
    for (const old of functionsIn(earlier)) {
      const [now, ...overloads] = functionsIn(later).filter(({ key }) => key === old.key);
      if (!now || overloads.length > 0 || hasRest(now)) continue;
      const [was, is] = [parameterNames(old), parameterNames(now)];
      if (is.length >= was.length) continue;
      const calledAs = /^(__init__|constructor)$/.test(old.name) ? old.owner : old.name;
      kept.set(
        calledAs ?? '',
        was.findIndex((name, at) => name !== is[at]),
      );
    }
  }
  return kept;
}

/** Whether a test hands such a function an argument past those. */
export function passesRemovedArgument(nodes: Node[], kept: KeptParameters): boolean {
  return nodes.filter(isCall).some((call) => {
    const [, name = '', binding] = /(\w+)(\.bind|\.call)?$/.exec(calleeOf(call)) ?? [];
    const given = argumentsOf(call).filter(({ type }) => type !== 'keyword_argument');
    return given.length - (binding ? 1 : 0) > (kept.get(name) ?? Infinity);
  });
}
