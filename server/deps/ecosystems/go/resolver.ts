import type { Source } from '../../ecosystem';
import type { Project } from '../../project/project';
import type { Reference } from '../../reference';
import { checkSource } from './imports';
import { checkManifest } from './manifest';

export { checkCommand } from './commands';

export function check(source: Source, project: Project): Reference[] {
  return source.file.endsWith('.go') ? checkSource(source, project) : checkManifest(source, project);
}
