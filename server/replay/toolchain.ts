import type { Invocation } from '../shell/classify';
import { LANGUAGES, RUNNERS } from '../languages/replay-list';
import type { Language } from './language';
import type { Replay } from './prepare';
import type { Runner } from './runners/runner';

/** What is set up for each run of a check, and asked for results after it. */
export interface Toolchain {
  languages: Language[];
  runners: Runner[];
}

function speaks(language: Language, call: Invocation): boolean {
  return language.runners.some(({ name }) => name === call.runner) || language.runs?.(call) === true;
}

/** Those that the command shows. Behind a wrapper such as make, those of every language that the project holds. */
export function toolchainOf({ plan, candidate }: Replay): Toolchain {
  const { invocations, opaque, kind } = plan;
  const shown = LANGUAGES.filter((language) => invocations.some((call) => speaks(language, call)));
  if (!opaque)
    return {
      languages: shown,
      runners: RUNNERS.filter(({ name }) => invocations.some((call) => call.runner === name)),
    };

  const isHidden = shown.length === 0 || (kind === 'tests' && invocations.every(({ runner }) => !runner));
  const files = isHidden ? [...candidate.keys()] : [];
  const languages = LANGUAGES.filter(
    (language) => shown.includes(language) || files.some((file) => language.owns(file)),
  );
  return { languages, runners: languages.flatMap((language) => language.runners) };
}
