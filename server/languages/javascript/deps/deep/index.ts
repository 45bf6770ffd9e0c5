import type { DeepSource } from '../../../../deps/ecosystem';
import { doubted, lacking } from '../../../../deps/lacking';
import { remember } from '../../../../deps/project/disk';
import { folderOf, type Project } from '../../../../deps/project/project';
import type { Problem } from '../../../../deps/reference';
import { log } from '../../../../platform/log';
import { moduleFolders } from '../installed/packages';
import { declarationOf } from '../manifest/manifests';
import { readSpec } from '../names';
import { meets } from '../package-use';
import { isAddedByAugmentation } from '../resolve/augmentations';
import { isMocked } from '../resolve/patches';
import { providerOf } from '../resolve/providers';
import { codeBlocks } from '../source/blocks';
import { compilerFor, undeclaredNames } from './compiler';
import { checkOwnImports } from './own-imports';
import type { TypeQuestion, UndeclaredName } from './question';
import { relativesOf, type Relatives } from './relatives';
import { Suppliers } from './suppliers';

const COMPONENT = /\.(vue|svelte|astro)$/;
const isTyped = (file: string): boolean => /\.[cm]?tsx?$/.test(file);

/** Starting the compiler takes a second, so it is spared where no line could name anything of a package. */
function mayNamePackage(project: Project, { file, text, lines }: DeepSource): boolean {
  return (
    project.memo(moduleFolders, folderOf(file)).length > 0 &&
    /\b(from ?|require ?\(|import ?\()['"](?!node:)/.test(text) &&
    !text.includes('@flow') &&
    lines.some(({ start, end }) =>
      /^(?!\s*(\/\/|\/?\*)).*(\.[A-Za-z_$]|[\w$] ?[:,}]|^\s*\w+\s*$)/m.test(text.slice(start, end)),
    )
  );
}

/** A component is read as a script of the same length, with blanks for its markup. */
function asScript(project: Project, { file, text, lines }: DeepSource): TypeQuestion['files'][0] {
  if (!COMPONENT.test(file)) return { file: project.absolute(file), text, lines };
  const script = codeBlocks(file, text).reduce((all, block) => all.padEnd(block.start) + block.text, '');
  return {
    file: `${project.absolute(file)}.${/\blang=["']ts/.test(text) ? 'ts' : 'js'}`,
    text: script,
    lines,
  };
}

/** Whether the code that runs may be other than what is installed: a mock, an alias or another release. */
function isReplaced(
  project: Project,
  source: DeepSource,
  found: UndeclaredName,
  { owners }: Relatives,
): boolean {
  const folder = folderOf(source.file);
  return owners.some(({ name = '', version = '' }) => {
    const declared = declarationOf(project, folder, name);
    const spec = declared && readSpec(name, declared.spec);
    const request = found.role === 'export' ? found.owner : name;
    return (
      (spec?.from === 'registry' && !meets(version, spec.wanted)) ||
      isMocked({ source, request }) ||
      project.files.some((file) => file.includes(`__mocks__/${name}`)) ||
      providerOf(project, folder, request)?.endsWith('.d.ts') === false
    );
  });
}

function problemOf(found: UndeclaredName, { owners: [owner] }: Relatives, file: string): Problem {
  const { start, end, name, role, known } = found;
  const release = [owner?.name, owner?.version].filter(Boolean).join(' ');
  const message =
    role === 'export' && found.owner === owner?.name
      ? `The installed ${release} has no export "${name}".`
      : `"${found.owner}" of the installed ${release} has no ${role} "${name}".`;
  const problem = lacking({
    start,
    end,
    kind: 'missing-symbol',
    name,
    typed: name,
    message,
    known: new Set(known),
  });
  return role === 'option' && !isTyped(file)
    ? doubted(problem, 'It is ignored, unless the package passes it on.')
    : problem;
}

export async function* lookDeep(
  sources: DeepSource[],
  project: Project,
  signal?: AbortSignal,
): AsyncIterable<[DeepSource, Problem]> {
  const byConfig = new Map<string | undefined, DeepSource[]>();
  for (const source of sources) {
    for (const block of codeBlocks(source.file, source.text))
      for (const problem of checkOwnImports(project, source, block)) yield [source, problem];
    const [config] = project.above(source.file, 'tsconfig.app.json', 'tsconfig.json', 'jsconfig.json');
    if (mayNamePackage(project, source)) remember(byConfig, config, () => []).push(source);
  }
  const suppliers = new Suppliers(project);
  for (const [config, group] of byConfig) {
    const question = {
      compiler: compilerFor(project, folderOf(config ?? group[0]?.file ?? '')),
      config: config && project.absolute(config),
      files: group.map((source) => asScript(project, source)),
    };
    for (const found of await undeclaredNames(question, signal)) {
      const source = group[found.source];
      const relatives = source && relativesOf(project, folderOf(source.file), found);
      if (!source || !relatives || isReplaced(project, source, found, relatives)) continue;
      const supplier = suppliers.supplierOf(found, relatives, isTyped(source.file));
      if (supplier)
        log('deps', `${source.file}: the types lack "${found.name}", but ${supplier} may supply it.`);
      else if (!found.isModule || !isAddedByAugmentation(project, source, found.name))
        yield [source, problemOf(found, relatives, source.file)];
    }
  }
}
