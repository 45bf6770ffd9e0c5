import type { DataNode } from '../../formats/tree';
import { readYaml } from '../../formats/yaml';
import { dropStart, linesOf } from '../../formats/lines';
import { excerptOf, type Excerpt } from './excerpt';

const SCRIPT_KEYS = /^(run|script|before_script|after_script|install|before_install|commands?|bash)$/;
const VARIABLE_KEYS = /^(env|variables|environment)$/;

function scriptIn({ start, end }: DataNode, text: string): Excerpt {
  // An expression is filled in before the shell sees it.
  const typed = text.slice(start, end).replace(/\$\{\{.*?\}\}/g, (hole) => '%'.repeat(hole.length));
  const lines = linesOf(typed).map((line) => ({ ...line, start: line.start + start }));
  const body = /^[|>]/.test(typed) ? lines.slice(1) : lines;
  if (!typed.startsWith('|'))
    return excerptOf(
      body.map((line) => ({ ...line, text: `${line.text} \\` })).concat({ text: '', start: end }),
    );
  const indent = body.find((line) => line.text.trim())?.text.search(/\S/) ?? 0;
  return excerptOf(body.map((line) => dropStart(line, indent)));
}

function exportOf(name: string, { value, start }: DataNode): Excerpt {
  return excerptOf([{ text: `export ${name}='${String(value).replaceAll("'", '')}'`, start }]);
}

function collect(node: DataNode, key: string, text: string): Excerpt[] {
  if (node.items) return node.items.flatMap((item) => collect(item, key, text));
  if (!node.entries) {
    // The actions that set up Node.js write this address into npm's configuration.
    if (key === 'registry-url') return [exportOf('npm_config_registry', node)];
    return SCRIPT_KEYS.test(key) ? [scriptIn(node, text)] : [];
  }
  if (VARIABLE_KEYS.test(key)) return node.entries.map((entry) => exportOf(entry.key, entry.node));
  const isShell = node.entries.every(
    (entry) => entry.key !== 'shell' || !/python|node/.test(String(entry.node.value)),
  );
  // Variables hold for their whole step, wherever in it they are written. An action's `script` input is not shell.
  const entries = node.entries
    .filter((entry) => isShell && !(key === 'with' && entry.key === 'script'))
    .toSorted((a, b) => Number(VARIABLE_KEYS.test(b.key)) - Number(VARIABLE_KEYS.test(a.key)));
  return entries.flatMap((entry) => collect(entry.node, entry.key, text));
}

/** The shell steps of a CI configuration, and its variables as exports. */
export function workflowScripts(text: string): Excerpt[] {
  const { root } = readYaml(text);
  return root ? collect(root, '', text) : [];
}
