import type { TestCommandRules } from '../../../questions/commands/rules';
import { readPom, textsNamed } from '../formats/pom';
import { GRADLE_SETTINGS } from '../replay/commands';

export const commands: TestCommandRules = {
  async includes([program = '', ...args], member, read) {
    if (args.some((arg) => /^(-pl?|--project\S*|-N|--non-recursive|-x|-f|--file)(=|$)|^:/.test(arg)))
      return false;
    if (/mvn/.test(program))
      return textsNamed(readPom((await read('pom.xml')) ?? ''), 'module').includes(member);
    const isBuild = async (folder: string): Promise<boolean> =>
      (await Promise.all(GRADLE_SETTINGS.map((name) => read(`${folder}/${name}`)))).some(
        (text) => text !== undefined,
      );
    return (await isBuild('.')) && !(await isBuild(member));
  },
};
