import { UserError } from '../../platform/errors';
import type { Project } from './project';
import type { Workspace } from './workspace';

/** The project's files that `paths` name. What is named outright is passed over only with `listedOnly`. */
export function selectFiles(
  workspace: Workspace,
  project: Project,
  paths: string[],
  listedOnly: boolean,
): string[] {
  const selected = paths.flatMap((given) => {
    const target = workspace.inner(given);
    if (target === undefined)
      throw new UserError(
        `${given} is outside the project at ${project.root}. Run the command from its own project.`,
      );
    if (!project.isFolder(target)) return [target];
    const prefix = target && `${target}/`;
    return project.files.filter(
      (file) => file.startsWith(prefix) && !project.folders.isPassedOver(file.slice(prefix.length)),
    );
  });
  if (!listedOnly) return [...new Set(selected)];
  const listed = new Set(project.files);
  return [...new Set(selected)].filter((file) => listed.has(file) && !workspace.isPassedOver(file));
}
