import type { Ecosystem } from '../deps/ecosystem';
import { c } from './c/deps';
import { go } from './go/deps';
import { java } from './java/deps';
import { npm } from './javascript/deps';
import { python } from './python/deps';
import { rust } from './rust/deps';

export const ECOSYSTEMS: Ecosystem[] = [npm, python, rust, go, java, c];
