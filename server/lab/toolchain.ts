import type { CheckInvocation } from '../shell/classify';
import type { ReplaySupport } from './language';
import type { Replay } from './prepare';
import type { Runner } from './runners/runner';

/** What is set up for each run of a check, and asked for results after it. */
export interface Toolchain {
  languages: ReplaySupport[];
  runners: Runner[];
}

function handles(language: ReplaySupport, call: CheckInvocation): boolean {
  return language.runners.some(({ name }) => name === call.runner) || language.runtime?.runs?.(call) === true;
}

/** Those that the command shows. Behind a wrapper such as make, those of every language that the project holds. */
export function toolchainOf({ plan, candidate, supports, request }: Replay): Toolchain {
  const { invocations, opaque, kind } = plan;
  const shown = supports.filter((language) => invocations.some((call) => handles(language, call)));
  if (!opaque)
    return {
      languages: shown,
      runners: shown
        .flatMap(({ runners }) => runners)
        .filter(({ name }) => invocations.some((call) => call.runner === name)),
    };

  const isHidden = shown.length === 0 || (kind === 'tests' && invocations.every(({ runner }) => !runner));
  const files = isHidden ? [...candidate.keys()] : [];
  const languages = supports.filter(
    (language, at) => shown.includes(language) || files.some((file) => request.languages[at]?.owns(file)),
  );
  return { languages, runners: languages.flatMap((language) => language.runners) };
}
