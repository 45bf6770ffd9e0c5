import { Folders } from '../project/folders';
import { c } from './c';
import { go } from './go';
import { java } from './java';
import { javascript } from './javascript';
import type { Language } from './language';
import { python } from './python';
import { rust } from './rust';

export const LANGUAGES: readonly Language[] = [javascript, python, go, rust, java, c];

export const FOLDERS = new Folders(LANGUAGES);
