import type { Source } from '../../../../deps/ecosystem';
import type { Project } from '../../../../deps/project/project';
import type { Declaration } from './declarations';

/** The text whose imports are being resolved. */
export interface Site {
  project: Project;
  source: Source;
  folder: string;
  /** Its Python code. For a notebook, that is not the source's text. */
  code: string;
  /** What the text itself declares, in a script block or a `%pip install` line. */
  own: Declaration[];
}
