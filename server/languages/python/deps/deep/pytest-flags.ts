import type { DeepSource } from '../../../../deps/ecosystem';
import type { Project } from '../../../../deps/project/project';
import { doubted, type Problem } from '../../../../deps/reference';
import { askAboutFlags, refusedFlags } from '../../../../deps/tools/flags';
import { runTool } from '../../../../deps/tools/run';
import { readIni } from '../../../../formats/ini';
import { normalise } from '../../formats/names';
import { readRequirement } from '../../formats/requirement';
import { environmentOf, machineEnvironment, programIn, type Environment } from '../installed/environment';
import { installedDistribution } from '../installed/site';
import { manifestsOver } from '../manifest/manifests';
import { isUnmet } from '../versions';
import { ownCodeMatches } from '../installed/suppliers';

/** A sentence on a requirement that is not installed as asked for, and so may bring the option. */
function doubtAbout(
  project: Project,
  { file, text }: DeepSource,
  folder: string,
  environment: Environment,
): string | undefined {
  const ofTox = (file.endsWith('.ini') ? readIni(text) : []).flatMap(({ key, lines }) =>
    key === 'deps' ? lines : [],
  );
  const named = [
    ...ofTox.map((line) => line.text.replace(/^[\w!{},-]+: /, '')),
    ...(text.match(/\bpytest-[\w-]+/g) ?? []),
  ];
  const absent = [
    ...named.flatMap((entry) => readRequirement(entry, 0) ?? []),
    ...manifestsOver(project, folder).flatMap(({ manifest }) => manifest.requirements),
  ].find(({ name, version }) => {
    // Build tools are installed apart, and are no plug-ins.
    if (/^(setuptools|wheel|hatch|flit|poetry|pdm|uv)/.test(name)) return false;
    const installed = installedDistribution(project, environment, normalise(name));
    return !installed || (name.includes('pytest') && isUnmet(installed.version, version));
  });
  return absent && `It may come with "${absent.name}${absent.version?.text ?? ''}", which is not installed.`;
}

/** With `--markers`, pytest loads its plug-ins and conftest.py, checks its arguments, and runs no test. */
export const lookDeep = askAboutFlags(/\bpy\.?test\b/, async (call, project, source, signal) => {
  const { program, args: typed, folder } = call;
  const isModule = program.startsWith('python') && typed[0]?.value === '-m' && typed[1]?.value === 'pytest';
  if (!isModule && !/^py\.?test$/.test(program)) return [];
  const args = typed.slice(isModule ? 2 : 0);
  const environment = environmentOf(project, folder) ?? machineEnvironment(project);
  const version = installedDistribution(project, environment, 'pytest')?.version;
  const python = programIn(project, environment, 'python') ?? programIn(project, environment, 'python3');
  if (!version || !python) return [];

  const argv = [python, '-m', 'pytest', '--markers', ...args.map(({ value }) => value)];
  const { text } = await runTool(project, { name: 'pytest', argv, folder }, signal);
  const refused = /unrecognized arguments: (.*)/.exec(text)?.[1]?.split(' ') ?? [];
  const doubt = doubtAbout(project, source, folder, environment);
  // A conftest.py below a folder that a variable names was not loaded.
  const isAdded = ({ name }: Problem): boolean => {
    const adding = new RegExp(`addoption\\(\\s*(["']-\\w["'],\\s*)?["']${name}["']`);
    return ownCodeMatches(project, (code) => adding.test(code));
  };
  return refusedFlags(args, refused, `pytest ${version}, with its plug-ins,`)
    .filter((found) => !isAdded(found))
    .map((found) => (doubt ? doubted(found, doubt) : found));
});
