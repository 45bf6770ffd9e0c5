import type { SourceText } from '../../../deps/ecosystem';
import type { Project } from '../../../deps/project/project';
import type { Reference } from '../../../deps/reference';
import { checkSource } from './imports';
import { checkManifest } from './manifest';

export { checkCommand } from './commands';

export function check(source: SourceText, project: Project): Reference[] {
  return source.file.endsWith('.go') ? checkSource(source, project) : checkManifest(source, project);
}
