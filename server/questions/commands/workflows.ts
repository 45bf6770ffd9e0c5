import type { Tree } from '../../change/tree';
import { entriesAt, itemsAt, nodeAt, stringAt, type DataNode } from '../../formats/tree';
import { readYaml } from '../../formats/yaml';
import { quote } from '../../shell/words';
import type { DeclaredLine } from './rules';

export const WORKFLOW = /^(\.github\/workflows\/[^/]+|\.gitlab-ci|\.travis)\.ya?ml$/;

const stringsOf = (node: DataNode | undefined): string[] =>
  (node?.items ?? [node]).flatMap((each) => stringAt(each) ?? []);

/** Variables that the service fills in, or that may be secrets, are left out. */
function exportsOf(holders: (DataNode | undefined)[]): string[] {
  return holders
    .flatMap((holder) => entriesAt(holder, 'env'))
    .filter(({ key, node }) => /^\w+$/.test(key) && !String(node.value ?? '$').includes('$'))
    .filter(({ key }) => !/colou?r|^CARGO_|^RUST(DOC)?FLAGS$/i.test(key))
    .map(({ key, node }) => `export ${key}=${quote(String(node.value))}`);
}

function scriptsOf(workflow: DataNode | undefined): string[] {
  const steps = entriesAt(workflow, 'jobs').flatMap(({ node: job }) =>
    itemsAt(job, 'steps').flatMap((step) => {
      const holders = [nodeAt(workflow, 'defaults', 'run'), nodeAt(job, 'defaults', 'run'), step];
      const folder = holders.map((holder) => stringAt(holder, 'working-directory')).findLast(Boolean);
      const start = [...(folder ? [`cd ${quote(folder)}`] : []), ...exportsOf([workflow, job, step])];
      return stringsOf(nodeAt(step, 'run')).map((script) => [...start, script].join('\n'));
    }),
  );
  const jobs = [workflow, ...entriesAt(workflow).map(({ node }) => node)];
  return [...steps, ...jobs.map((job) => stringsOf(nodeAt(job, 'script')).join('\n'))];
}

/** The scripts of a project's CI, each starting at the root. One that holds an expression of the service is left out. */
export async function workflowLines(tree: Tree): Promise<DeclaredLine[]> {
  const isForTests = (file: string): number => Number(/\b(tests?|ci)\b/i.test(file));
  const files = [...tree.files.keys()].filter((file) => WORKFLOW.test(file));
  const lines: DeclaredLine[] = [];
  for (const source of files.sort((a, b) => isForTests(b) - isForTests(a))) {
    const scripts = scriptsOf(readYaml((await tree.read(source)) ?? '').root);
    lines.push(...scripts.filter((line) => line && !line.includes('${{')).map((line) => ({ line, source })));
  }
  return lines;
}
