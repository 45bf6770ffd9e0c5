import path from 'node:path';
import { relativeInside, toPosix } from '../../../platform/paths';

const LOCATION = /(?<="packageLocation": ")[^"]+/g;
/** Yarn gives a package with peers a path of its own, in which a number stands for that many `..`. */
const VIRTUAL = /^(.*\/)(__virtual__\/[^/]+)\/(\d+)\/(.*)$/;

/** `relative` as seen from `to`, if from `from` it leads out of `root`. */
function rebased(relative: string, from: string, to: string, root: string): string | undefined {
  const target = path.resolve(from, relative);
  return relativeInside(root, target) === undefined ? `${toPosix(path.relative(to, target))}/` : undefined;
}

/** Yarn's map of packages reaches its global cache by relative paths, which lead nowhere from the sandbox. */
export function movedPackageMap(text: string, from: string, to: string): string {
  return text.replace(LOCATION, (location) => {
    const [, folder = '', instance, depth, rest] = VIRTUAL.exec(location) ?? [];
    if (instance === undefined) return rebased(location, from, to, from) ?? location;
    const moved = rebased(
      '../'.repeat(Number(depth)) + rest,
      path.join(from, folder),
      path.join(to, folder),
      from,
    );
    const down = moved?.replace(/^(\.\.\/)+/, '');
    return moved && down ? `${folder}${instance}/${(moved.length - down.length) / 3}/${down}` : location;
  });
}
