// Reads the shell steps of a CI configuration: GitHub Actions, GitLab, Travis, CircleCI, Azure or Bitbucket.
import { entriesAt, nodeAt, stringAt, type DataEntry, type DataNode } from './tree';
import { readYaml } from './yaml';

/** The files that define a project's own pipeline on the three most common services. */
export const WORKFLOW = /^(\.github\/workflows\/[^/]+|\.gitlab-ci|\.travis)\.ya?ml$/;

const SCRIPT_KEYS = /^(run|script|before_script|after_script|install|before_install|commands?|bash)$/;
const VARIABLE_KEYS = ['env', 'variables', 'environment'];

/** A mapping of the file, such as the workflow itself, a job or a step. */
export interface WorkflowPart {
  node: DataNode;
  /** The shell scripts directly under it, by their keys. */
  scripts: { key: string; nodes: DataNode[] }[];
  /** The variables that it sets itself. */
  variables: DataEntry[];
  /** The parts around it, the outermost first. */
  outer: WorkflowPart[];
}

function partsIn(node: DataNode, key: string, outer: WorkflowPart[]): WorkflowPart[] {
  if (node.items) return node.items.flatMap((item) => partsIn(item, key, outer));
  if (!node.entries || VARIABLE_KEYS.includes(key)) return [];
  // Neither a step for another interpreter nor the `script` input of an action is shell.
  const entries = /python|node/.test(stringAt(node, 'shell') ?? '')
    ? []
    : node.entries.filter((entry) => !(key === 'with' && entry.key === 'script'));
  const scripts = entries
    .filter((entry) => SCRIPT_KEYS.test(entry.key))
    .map((entry) => ({
      key: entry.key,
      nodes: (entry.node.items ?? [entry.node]).filter(({ value }) => value !== undefined),
    }));
  const part = { node, scripts, variables: VARIABLE_KEYS.flatMap((name) => entriesAt(node, name)), outer };
  return [part, ...entries.flatMap((entry) => partsIn(entry.node, entry.key, [...outer, part]))];
}

/** In the order of the file. */
export function readWorkflow(text: string): WorkflowPart[] {
  const { root } = readYaml(text);
  return root ? partsIn(root, '', []) : [];
}

/** The folder in which the part's scripts start, if it is not the root. */
export function folderOf({ node, outer }: WorkflowPart): string | undefined {
  const holders = [...outer.map((each) => nodeAt(each.node, 'defaults', 'run')), node];
  return holders.map((holder) => stringAt(holder, 'working-directory')).findLast(Boolean);
}
