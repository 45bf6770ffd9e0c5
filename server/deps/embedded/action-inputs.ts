import path from 'node:path';
import { entriesAt, nodeAt, stringAt } from '../../formats/tree';
import { readWorkflow } from '../../formats/workflow';
import { readYaml } from '../../formats/yaml';
import type { SourceText } from '../ecosystem';
import type { Project } from '../project/project';
import { lacking, type Problem } from '../reference';

/** The inputs that a local action or reusable workflow declares. Returns undefined if its file can't be read. */
function inputsOf(project: Project, uses: string): string[] | undefined {
  const isWorkflow = /\.ya?ml$/.test(uses);
  const files = isWorkflow ? [uses] : [`${uses}/action.yml`, `${uses}/action.yaml`];
  const [document] = files.flatMap((file) => project.parsed(path.posix.normalize(file), readYaml) ?? []);
  const holder = isWorkflow ? nodeAt(document?.root, 'on', 'workflow_call') : document?.root;
  // A JavaScript or Docker action can read an input that it doesn't declare.
  const isClosed = isWorkflow || stringAt(holder, 'runs', 'using') === 'composite';
  if (!holder || document?.fault || !isClosed) return undefined;
  // A YAML alias or merge hides the names.
  const inputs = nodeAt(holder, 'inputs');
  const names = entriesAt(inputs).map(({ key }) => key);
  return (inputs && !inputs.entries) || names.includes('<<') ? undefined : names;
}

/** The keys under `with` that the repository's own action or workflow doesn't declare. */
export function check({ text }: SourceText, project: Project): Problem[] {
  return readWorkflow(text).flatMap(({ node }) => {
    const uses = stringAt(node, 'uses') ?? '';
    const known = uses.startsWith('./') ? inputsOf(project, uses) : undefined;
    if (!known) return [];
    return entriesAt(node, 'with')
      .filter(({ key }) => key !== '<<' && !known.some((name) => name.toLowerCase() === key.toLowerCase()))
      .map(({ key: name, keyRange }) => {
        const message = `"${uses}" has no input "${name}". It declares ${known.join(', ') || 'none'}.`;
        return lacking('missing-symbol', { ...keyRange, text: name }, message, known);
      });
  });
}
