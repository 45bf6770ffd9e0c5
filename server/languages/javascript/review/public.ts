import path from 'node:path';
import type { Node } from '../../../change/source/tree';
import { nearestFile, type Tree } from '../../../change/tree';
import { manifestOf } from '../formats/package-json';

/** The exports that web frameworks, serverless hosts and migration tools look for. */
const CONVENTIONAL =
  /^(default|GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS|handler?|load(er)?|actions?|middleware|proxy|config|meta(data)?|generate[A-Z]\w+|get(ServerSide|Static)\w+|onRequest\w*|up|down)$/;
const ENTRY_FIELDS = ['main', 'module', 'exports', 'files', 'types'];

/** Any file of a published package can be imported by its path. Of a private one, only its entry points are used. */
export async function isPublic({ text, source }: Node, tree: Tree): Promise<boolean> {
  if (CONVENTIONAL.test(text)) return true;
  const file = nearestFile(tree, source.file, 'package.json');
  if (file === undefined) return true;
  const manifest = manifestOf(await tree.read(file));
  const entries = JSON.stringify([manifest.bin, ...ENTRY_FIELDS.map((field) => manifest[field])]);
  const isPublished =
    !manifest.private && (manifest.name !== undefined || ENTRY_FIELDS.some((field) => field in manifest));
  const hasStart =
    Object.hasOwn(manifest.scripts ?? {}, 'start') && !('files' in manifest || 'exports' in manifest);
  const { name } = path.posix.parse(source.file);
  return (isPublished && !hasStart) || name === 'index' || entries.includes(`${name}.`);
}
