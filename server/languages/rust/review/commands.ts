import picomatch from 'picomatch';
import { itemsAt, stringAt } from '../../../formats/tree';
import type { TestCommandRules } from '../../../questions/commands/rules';
import { readManifest } from '../formats/cargo';

export const commands: TestCommandRules = {
  async includes(argv, member, read) {
    const { root } = readManifest((await read('Cargo.toml')) ?? '');
    const isAmong = (list: string): boolean =>
      itemsAt(root, 'workspace', list).some((item) => picomatch.isMatch(member, stringAt(item) || '.'));
    const isForAll =
      argv.some((arg) => /^--(workspace|all)$/.test(arg)) && !argv.some((arg) => /^--exclude\b/.test(arg));
    return isForAll && isAmong('members') && !isAmong('exclude');
  },
};
