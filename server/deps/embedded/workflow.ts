import { nodeAt, type DataNode } from '../../formats/tree';
import { readWorkflow } from '../../formats/workflow';
import { dropStart, linesOf } from '../../formats/lines';
import { excerptOf, type Excerpt } from './excerpt';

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

/** The shell steps of a CI configuration, and its variables as exports. */
export function workflowScripts(text: string): Excerpt[] {
  return readWorkflow(text).flatMap(({ node, variables, scripts }) => {
    // The actions that set up Node.js write this address into npm's configuration.
    const registry = nodeAt(node, 'registry-url');
    return [
      ...(registry ? [exportOf('npm_config_registry', registry)] : []),
      ...variables.map((entry) => exportOf(entry.key, entry.node)),
      ...scripts.flatMap(({ nodes }) => nodes.map((script) => scriptIn(script, text))),
    ];
  });
}
