import type { Ecosystem } from '../ecosystem';
import { c } from './c';
import { go } from './go';
import { java } from './java';
import { npm } from './npm';
import { python } from './python';
import { rust } from './rust';

export const ECOSYSTEMS: Ecosystem[] = [npm, python, rust, go, java, c];
