import { SYSTEM } from '../../platform/system';
import type { Shell } from '../../protocol/checks';
import type { Translation } from './translation';

/** Words that every shell reads alike. */
const PLAIN_WORDS = /^[\w./][\w@+=:./ -]*$/;

export const SHELL_NAMES: Record<Shell, string> = {
  bash: 'Bash',
  zsh: 'zsh',
  fish: 'fish',
  powershell: 'PowerShell',
  other: 'that shell',
};

/** The shell that a program's path or an editor's name for it stands for. */
export function shellNamed(name = ''): Shell {
  const program = name.replace(/.*[/\\]|\.exe$/gi, '').toLowerCase();
  if (/^(|(git)?bash|sh|dash|ksh|wsl)$/.test(program)) return 'bash';
  if (program === 'pwsh' || program === 'powershell') return 'powershell';
  return program === 'zsh' || program === 'fish' ? program : 'other';
}

/** A line that was typed in `cwd`, for Bash. The planner and the sandbox know no other shell. */
export async function toBash(line: string, shell: Shell, cwd: string, system = SYSTEM): Promise<Translation> {
  switch (shell) {
    case 'bash':
      return { line };
    case 'zsh':
      return PLAIN_WORDS.test(line) && !line.includes(' =') && !line.startsWith('noglob')
        ? { line }
        : (await import('./zsh')).fromZsh(line, cwd);
    case 'fish':
      return (await import('./fish')).fromFish(line, cwd);
    case 'powershell':
      return (await import('./powershell')).fromPowerShell(line, system.isWindows);
    case 'other':
      return { line, unsupported: PLAIN_WORDS.test(line) ? undefined : line };
  }
}
