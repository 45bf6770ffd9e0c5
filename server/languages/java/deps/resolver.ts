import type { SourceText } from '../../../deps/ecosystem';
import type { Project } from '../../../deps/project/project';
import type { Reference } from '../../../deps/reference';
import { checkCatalog, checkScript } from './gradle/check';
import { checkPom } from './maven/check';
import { checkSource } from './source/check';

export function check(source: SourceText, project: Project): Reference[] {
  if (source.file.endsWith('.java')) return checkSource(source, project);
  if (source.file.endsWith('.xml')) return checkPom(source, project);
  return source.file.endsWith('.toml') ? checkCatalog(source, project) : checkScript(source, project);
}
