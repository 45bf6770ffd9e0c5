import type { Runner } from '../replay/runners/runner';
import { c } from './c/replay';
import { go } from './go/replay';
import { java } from './java/replay';
import { javascript } from './javascript/replay';
import type { Language } from '../replay/language';
import { python } from './python/replay';
import { rust } from './rust/replay';

export const LANGUAGES: readonly Language[] = [javascript, python, go, rust, java, c];

export const RUNNERS: readonly Runner[] = LANGUAGES.flatMap((language) => language.runners);

export function languageOf(file: string): Language | undefined {
  return LANGUAGES.find((language) => language.owns(file));
}
