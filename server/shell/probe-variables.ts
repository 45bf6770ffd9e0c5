/** Probes reach a runner through these, so a line or a script that sets one would switch them off. */
const NAME = '(NODE_OPTIONS|PYTHONPATH|PYTEST_ADDOPTS|PYTEST_PLUGINS|JAVA_TOOL_OPTIONS|MAVEN_OPTS|GOFLAGS)';
const SETTING = new RegExp(String.raw`(?<=^|\s)${NAME}=(?:"[^"]*"|'[^']*'|[^\s"';&|()])*`, 'g');

const CMD_SETTING = /(\bset +"?NODE_OPTIONS=[^&|"]*"?)|(?<=\s)NODE_OPTIONS=(?:"[^"]*"|[^\s"&|]*)/g;

/** The variable that holds what any setting of `name` must end in, separator included. */
export const keptPartOf = (name: string): string => `PROBATIVE_KEEP_${name}`;

/** Bash that puts the probes' part back into each such variable, after a sourced file may have replaced it. */
export const RESTORE_PROBES = NAME.slice(1, -1)
  .split('|')
  .map((name) => {
    const kept = keptPartOf(name);
    return `[[ -z \${${kept}-} || \${${name}-} == *"\${${kept}#?}"* ]] || export ${name}="\${${name}-}$${kept}"`;
  })
  .join('\n');

/** Shell text in which each setting of such a variable keeps the probe's part. */
export function keepingProbes(text: string, shell: 'posix' | 'cmd' = 'posix'): string {
  if (shell === 'cmd') {
    // There `set` takes the rest of its command, and any other setting is one for cross-env, which expands it.
    const kept = keptPartOf('NODE_OPTIONS');
    return text.replace(CMD_SETTING, (setting, bySet?: string) =>
      setting.replace(/"?$/, (end) => (bySet ? `%${kept}%` : `\${${kept}}`) + end),
    );
  }
  return text.replace(SETTING, (setting, name: string) => `${setting}"\${${keptPartOf(name)}-}"`);
}
