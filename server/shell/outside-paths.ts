import { existsSync } from 'node:fs';
import path from 'node:path';
import { relativeInside, toPosix } from '../platform/paths';
import type { SimpleCommand } from './parse';
import { quote, type Word } from './words';

const CLIMBING_PATH = /^(\w+=|--[\w-]+=)?(?:\$PWD\/|\$\{PWD\}\/)?([^$*?]*\.\.[/\\][^$*?:]*)$/;

function resolved(word: Word, directory: string, root: string): Word {
  const [, name = '', file] = CLIMBING_PATH.exec(word.value) ?? [];
  const target = file === undefined ? undefined : path.resolve(directory, file);
  if (target === undefined || relativeInside(root, target) !== undefined || !existsSync(target)) return word;
  return { ...word, text: name + quote(toPosix(target)), value: name + toPosix(target), literal: true };
}

/** `../env/bin/python` lies beside the project and not beside the sandbox, so such a path is made absolute. */
export function withOutsidePathsResolved(
  command: SimpleCommand,
  directory: string,
  root: string,
): SimpleCommand {
  const resolve = (word: Word): Word => resolved(word, directory, root);
  return { ...command, assignments: command.assignments.map(resolve), words: command.words.map(resolve) };
}
