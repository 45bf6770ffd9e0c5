import type { Tree } from '../../change/tree';
import { entriesAt } from '../../formats/tree';
import { folderOf, readWorkflow, WORKFLOW, type WorkflowPart } from '../../formats/workflow';
import { quote } from '../../shell/words';
import type { DeclaredLine } from './rules';

/** Variables that the service fills in, or that may be secrets, are left out. */
function exportsOf(parts: WorkflowPart[]): string[] {
  return parts
    .flatMap(({ node }) => entriesAt(node, 'env'))
    .filter(({ key, node }) => /^\w+$/.test(key) && !String(node.value ?? '$').includes('$'))
    .filter(({ key }) => !/colou?r|^CARGO_|^RUST(DOC)?FLAGS$/i.test(key))
    .map(({ key, node }) => `export ${key}=${quote(String(node.value))}`);
}

function scriptsOf(part: WorkflowPart): string[] {
  const folder = folderOf(part);
  const start = [...(folder ? [`cd ${quote(folder)}`] : []), ...exportsOf([...part.outer, part])];
  return part.scripts
    .filter(({ key, nodes }) => /^(run|script)$/.test(key) && nodes.length > 0)
    .map(({ nodes }) => [...start, ...nodes.map(({ value }) => String(value))].join('\n'));
}

/** The scripts of a project's CI, each starting at the root. One that holds an expression of the service is left out. */
export async function workflowLines(tree: Tree): Promise<DeclaredLine[]> {
  const isForTests = (file: string): number => Number(/\b(tests?|ci)\b/i.test(file));
  const files = [...tree.files.keys()].filter((file) => WORKFLOW.test(file));
  const lines: DeclaredLine[] = [];
  for (const source of files.sort((a, b) => isForTests(b) - isForTests(a))) {
    const scripts = readWorkflow((await tree.read(source)) ?? '').flatMap(scriptsOf);
    lines.push(...scripts.filter((line) => line && !line.includes('${{')).map((line) => ({ line, source })));
  }
  return lines;
}
