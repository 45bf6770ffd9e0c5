import type { YankFacts } from '../../../../deps/registry/yanked';
import { normalise } from '../../formats/names';
import { inReleaseOrder } from '../versions';

interface ListedFile {
  filename: string;
  yanked?: boolean | string;
  'upload-time'?: string;
}

interface ProjectPage {
  files: ListedFile[];
  versions?: string[];
  'project-status'?: { status?: string; state?: string };
}

export const ACCEPT =
  'application/vnd.pypi.simple.v1+json, application/vnd.pypi.simple.v1+html;q=0.2, text/html;q=0.1';

const ARCHIVE = /\.(whl|egg|zip|tgz|tar(\.\w+)?|exe|msi|rpm)$/i;

/** The version in the name of one of the distribution's files; nothing for any other file. */
export function versionOfFile(filename: string, name: string): string | undefined {
  const stem = filename.replace(ARCHIVE, '');
  const dash = [...stem.matchAll(/-/g)].find(({ index }) => normalise(stem.slice(0, index)) === name);
  if (!dash || stem === filename) return undefined;
  const rest = stem.slice(dash.index + 1);
  const version = /\.(whl|egg)$/.test(filename) ? rest.split('-')[0] : rest;
  return version && /^v?\d/.test(version) ? version : undefined;
}

/** The HTML form (PEP 503). A login page has no file, and does not say that it lists any. */
function readHtml(body: string): ProjectPage | undefined {
  const files = [...body.matchAll(/<a\s((?:"[^"]*"|[^">])*)>\s*([^<]*?)\s*<\/a/gi)]
    .map(([, attributes = '', label = '']) => ({
      filename: label.replace(/.*\//, ''),
      yanked: /\bdata-yanked\b/.test(attributes),
    }))
    .filter(({ filename }) => ARCHIVE.test(filename));
  const status = /name="pypi:project-status"\s+content="(\w+)"/.exec(body)?.[1];
  return files.length > 0 || /pypi:repository-version|>Links for /.test(body)
    ? { files, 'project-status': { status } }
    : undefined;
}

/** An index's page for the distribution with this normalised name, in JSON (PEP 691) or HTML. */
export function readProjectPage(body: string, name: string): YankFacts | undefined {
  const page = /^\s*\{/.test(body) ? (JSON.parse(body) as ProjectPage) : readHtml(body);
  if (!page || !Array.isArray(page.files)) return undefined;
  const isYanked = new Map<string, boolean>();
  for (const { filename, yanked } of page.files) {
    const version = versionOfFile(filename, name);
    if (version) isYanked.set(version, Boolean(yanked) && isYanked.get(version) !== false);
  }
  const { state, status = state } = page['project-status'] ?? {};
  const emptied = page.files.length === 0 ? 'is registered, but has no files to install' : undefined;
  return {
    versions: inReleaseOrder([...new Set([...(page.versions ?? []), ...isYanked.keys()])]),
    yanked: [...isYanked].flatMap(([version, yanked]) => (yanked ? [version] : [])),
    created: page.files.flatMap((file) => file['upload-time'] ?? []).sort()[0],
    removed: status === 'quarantined' ? "was quarantined by the index's administrators" : emptied,
  };
}
