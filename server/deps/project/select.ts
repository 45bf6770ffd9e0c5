import { UserError } from '../../platform/errors';
import { isPassedOver } from './listing';
import type { Project } from './project';
import type { Workspace } from './workspace';

/** The project's files that `paths` name. A file or folder that is named outright is never passed over. */
export function selectFiles(workspace: Workspace, project: Project, paths: string[]): string[] {
  const selected = paths.flatMap((given) => {
    const target = workspace.inner(given);
    if (target === undefined)
      throw new UserError(
        `${given} is outside the project at ${project.root}. Run the command from its own project.`,
      );
    if (!project.isFolder(target)) return [target];
    const prefix = target && `${target}/`;
    return project.files.filter(
      (file) => file.startsWith(prefix) && !isPassedOver(file.slice(prefix.length)),
    );
  });
  return [...new Set(selected)];
}
