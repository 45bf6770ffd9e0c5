import path from 'node:path';
import { relativeInside } from '../platform/paths';
import type { ShellStep } from './steps';
import { programName } from './wrappers';

const REWRITERS = [
  /^git( -\S+( [^-]\S*)?)* (stash(?! (list|show))|(checkout|switch)(?! -[bBcC] \S+$)|restore(?! --staged)|reset --hard|apply(?! --check)|am|merge|rebase|pull|revert|cherry-pick|clean|rm|mv)( |$)/,
  /^(patch|(sed|perl) (.* )?(-[a-zA-Z]*i\S*|--in-place\S*))( |$)/,
];
const FILE_WRITERS = /^(rm|mv|cp|tee|truncate|unlink)$/;
const BY_PRODUCT =
  /(^|\/)(coverage|te?mp|logs?|\.\w*cache|__pycache__|\.nyc_output)(\/|$)|\.(log|txt|out|tmp|tap|xml|lcov|bak|orig)$|(^|\/)(out|output|results?|report)\.\w+$/;

/** A step that rewrites source wholesale, such as `git stash` or `sed -i`. */
export function rewritesSource({ argv }: ShellStep): boolean {
  const line = [programName(argv[0]), ...argv.slice(1)].join(' ');
  return REWRITERS.some((pattern) => pattern.test(line));
}

/** A step that writes or removes a file of the project, logs and the like aside. */
export function writesProjectFile({ argv, command, directory }: ShellStep, root: string): boolean {
  const operands = FILE_WRITERS.test(programName(argv[0]))
    ? argv.slice(1).filter((arg) => !arg.startsWith('-'))
    : [];
  const written = programName(argv[0]) === 'cp' ? operands.slice(-1) : operands;
  const redirected = command.redirects.flatMap(({ operator, target }) =>
    /^&?>>?$/.test(operator) && target ? target.value : [],
  );
  return [...written, ...redirected].some((file) => {
    const inside = /^[~$]/.test(file)
      ? undefined
      : relativeInside(root, path.resolve(directory ?? root, file));
    return inside !== undefined && !BY_PRODUCT.test(inside);
  });
}
