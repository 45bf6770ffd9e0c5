import { escapeRegExp } from '../../../../platform/text';
import { cached } from '../../../../deps/project/project';
import { declarationOf } from '../manifest/manifests';
import type { JsFileContext } from './site';

/** Test frameworks that add their own members to a built-in module. */
const PATCHED_BY = new Map([['assert', 'vows']]);

/** Whether a test replaces the module with a mock, which may have any member. */
export function isMocked({ source, request }: { source: { text: string }; request: string }): boolean {
  return new RegExp(
    `mock(?:Module)?\\(\\s*['"](?:node:)?${escapeRegExp(request.replace(/^node:/, ''))}['"]`,
    'i',
  ).test(source.text);
}

/** The members that the project's sources assign to something named like the module. It reads them all. */
const membersAssignedTo = cached((project, owner: string): Set<string> => {
  const assignment = new RegExp(
    `\\b${escapeRegExp(owner)}(?:['"]\\)| as any\\))?\\.([\\w$]+)\\s*(?:\\?\\?|\\|\\|)?=(?!=)`,
    'g',
  );
  const sources = project.files.filter(
    (file) => /\.[cm]?[jt]s$/.test(file) && !project.folders.isPassedOver(file),
  );
  return new Set(
    sources.flatMap((file) =>
      Array.from(project.skim(file)?.matchAll(assignment) ?? [], ({ 1: member = '' }) => member),
    ),
  );
});

/** Whether other code gives a built-in module this member at run time. Ask only about one that it lacks. */
export function isPatchedIn(site: JsFileContext, module: string, member: string): boolean {
  const { project, folder } = site;
  const framework = PATCHED_BY.get(module);
  if (isMocked(site) || (framework && declarationOf(project, folder, framework))) return true;
  return membersAssignedTo(project, module.replace(/\/.*/, '')).has(member);
}
