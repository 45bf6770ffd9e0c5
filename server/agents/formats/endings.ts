// Agents report in words what a shell reports by its exit status. These give the status that a shell would.

/** What a shell reports after Ctrl+C. It stands for any command that a user, a signal or a time limit has ended. */
export const INTERRUPTED = 130;
const NOT_FOUND = 127;

/** The end of the output, where an agent or a runner puts its last word. */
const TAIL = 2000;
/** A launcher that finds no runner prints little else. */
const LONGEST_REFUSAL = 1500;

const INTERRUPTIONS = [
  /^[[<]?(Error: |Note: )?((shell )?command|process)( failed: command| execution)? (was |has been )?(automatically )?(timed out|cancell?ed|interrupted|aborted|terminated by)\b/im,
  /^[[<]?(aborted by user|request interrupted by user|the user (cancell?ed|chose to skip))\b/im,
  /^(Exit code:|Process exited with code) (130|143)$/m,
  // A terminal's echo of the key, and what pytest, Python and Go print, which exit with an ordinary status.
  /(^|\s|\.)\^C(\s|$)|^(!+ )?KeyboardInterrupt( !+)?$|^signal: (interrupt|terminated)$/m,
];

const MISSING_RUNNERS = [
  /^\S*python[\d.]*(\.exe)?: No module named \S+\s*$/m,
  // The script's own import fails, so none of the code that it was to run has been loaded.
  /^Traceback .*\n {2}File .*\n(?: {4}.*\n)+ModuleNotFoundError: .*\s*$/m,
  /^npm (error|ERR!) (Missing script:|could not determine executable|npx canceled due to missing)/m,
  /^\W*(error|ERR_PNPM\w+)\W+(Command "\S+" not found|Missing script:|no such (sub)?command|Failed to spawn:)/m,
  /^g?make: \*\*\* No rule to make target \S+\. +Stop/m,
  /^\S*sh: (line \d+: |\d+: )?\S+: (command )?not found$|^(zsh: c|C)ommand not found: \S+$/m,
  /is not recognized as (an internal or external command|(the|a) name of a cmdlet)/,
];

const TEST_RESULT = /\d+ (passed|failed|passing|failing)|^(not )?ok\b|^\W*(pass|fail)\b|^Ran \d+ test/im;

/** The status and the output of a command, from the status that the agent states, if any, and the text that it shows. */
export const endingFrom = (
  stated: number | undefined,
  output?: string,
): { exitCode?: number; output?: string } => ({
  exitCode: statusOf(stated, output),
  output,
});

/** The status of a command, given the one that the agent states, if any, and the text that it shows. */
export function statusOf(stated: number | undefined, text = ''): number | undefined {
  if (stated === 0) return stated;
  if (INTERRUPTIONS.some((pattern) => pattern.test(text.slice(-TAIL)))) return INTERRUPTED;
  const mayBeRefusal = text.length <= LONGEST_REFUSAL && !TEST_RESULT.test(text);
  return mayBeRefusal && MISSING_RUNNERS.some((pattern) => pattern.test(text)) ? NOT_FOUND : stated;
}
