import type { SourceText } from '../../../deps/ecosystem';
import type { Project } from '../../../deps/project/project';
import type { Reference } from '../../../deps/reference';
import { flagsInCMake } from './flags/cmake';
import { checkFlags } from './flags/judge';
import { flagsInMakefile } from './flags/make';
import { checkIncludes } from './headers/check';
import { CMAKE, MAKEFILE } from './build-files';

export function check(source: SourceText, project: Project): Reference[] {
  const { file, text } = source;
  // config.h.cmake is the template of a header.
  if (CMAKE.test(file)) return /\.h(pp)?\.cmake$/.test(file) ? [] : checkFlags(flagsInCMake(text), text);
  return MAKEFILE.test(file) ? checkFlags(flagsInMakefile(text), text) : checkIncludes(source, project);
}
