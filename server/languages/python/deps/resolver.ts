import type { SourceText } from '../../../deps/ecosystem';
import { folderOf, type Project } from '../../../deps/project/project';
import { relocated, type Named, type Problem, type Reference } from '../../../deps/reference';
import { checkBuildBackend } from './manifest/build-backend';
import { checkManifest, installationFor } from './manifest/check';
import { readerOf } from './manifest/manifests';
import { readScriptBlock } from '../formats/pyproject';
import { readRequirement } from '../formats/requirement';
import { normalise } from '../formats/names';
import { installationIn } from './registry/indexes';
import { PythonCodeChecker } from './resolve/code';
import { declarationsOf, type DeclaredDistribution } from './resolve/declarations';
import { notebookCode, snippetCode, type Code } from './source/excerpts';

export { checkCommand } from './commands';

function codeIn({ file, text, isSnippet }: SourceText): Code | Problem | undefined {
  if (file.endsWith('.ipynb')) return notebookCode(text);
  if (!/\.py[iw]?$/.test(file)) return undefined;
  return isSnippet ? snippetCode(text) : { text, locate: (offset) => offset, scripts: [] };
}

/** What a notebook or a document installs for its own code. Those lines are checked as commands. */
function installedBy(project: Project, folder: string, text: string): DeclaredDistribution[] {
  const lines = [
    ...text.matchAll(/\b(?:pip[\d.]* install|uv add|poetry add|(?:conda|mamba) install) ([^\r\n#;&|`]+)/g),
  ];
  const requirements = lines.flatMap(([line, typed = '']) => {
    const words = typed.replace(/["']|\s-[rcefit] \S+/g, '').split(/\s+/);
    const isPlain = !/conda|mamba|:\/\/|-(i|f|-index|-extra|-find)/.test(line);
    const origin = isPlain ? undefined : 'This text installs it from a source of its own.';
    return words.flatMap((word) => readRequirement(word, 0) ?? []).map((one) => ({ ...one, origin }));
  });
  return declarationsOf(requirements, installationIn(project, folder));
}

async function checkProgram(project: Project, source: SourceText, { text: code }: Code): Promise<Named[]> {
  const folder = folderOf(source.file);
  const block = code.includes('# /// script') ? readScriptBlock(code) : undefined;
  const declared = block ? checkManifest(project, source, block) : [];
  if (block?.fault || !code.includes('import')) return declared;
  const requirements =
    block?.requirements.map((one) => ({ ...one, ...block.sources?.get(normalise(one.name)) })) ?? [];
  const own = [
    ...(block ? declarationsOf(requirements, installationFor(project, source, block)) : []),
    ...(source.isSnippet || source.file.endsWith('.ipynb')
      ? installedBy(project, folder, source.document ?? code)
      : []),
  ];
  return [...declared, ...(await new PythonCodeChecker({ project, source, folder, code, own }).check())];
}

export async function check(source: SourceText, project: Project): Promise<Reference[]> {
  const manifest = readerOf(project, source.file)?.(source.text);
  const declared = manifest ? checkManifest(project, source, manifest) : [];
  const code = codeIn(source);
  if (source.file.endsWith('pyproject.toml')) return [...declared, ...checkBuildBackend(source.text)];
  if (!code) return declared;
  if ('kind' in code) return [code];
  const named = (await checkProgram(project, source, code)).map((one) => relocated(one, code.locate));
  return [...declared, ...named, ...code.scripts];
}
