import path from 'node:path';
import { relativeInside } from '../../../../platform/paths';
import { readToml } from '../../../../formats/toml';
import { cached, type Project } from '../../../../deps/project/project';
import { readIni } from '../../../../formats/ini';
import { NO_INDEX, type Index } from '../../formats/model';
import { uvIndexes } from '../../formats/pyproject';
import { indexOfOption } from '../../formats/requirements-file';
import { pipFiles, uvFiles } from '../../../../platform/tool-settings';

/** An index, with what chose it. */
export interface ChosenIndex extends Index {
  /** The workspace's file that names it, which counts only when the workspace is trusted. */
  file?: string;
  /** Why it applies, but must not be asked. */
  closed?: string;
}

const PIP_OPTIONS = ['index-url', 'extra-index-url', 'find-links'];
const UV_OPTIONS = ['default-index', 'index', ...PIP_OPTIONS];
const variableOf = (tool: string, option: string): string =>
  `${tool}_${option.toUpperCase().replaceAll('-', '_')}`;

const workspaceFile = (project: Project, file: string): string | undefined =>
  relativeInside(project.root, project.absolute(file));

function indexesOf(option: string, typed = ''): Index[] {
  const value = typed.replace(/\s[#;].*|["']/g, '');
  if (option === 'no-index') return /^(1|y|yes|t|true|on)$/i.test(value.trim()) ? [NO_INDEX] : [];
  return (value.match(/\S+/g) ?? []).flatMap((address) => indexOfOption(`--${option}`, address) ?? []);
}

/** What variables such as PIP_INDEX_URL and UV_INDEX choose. */
export function indexesInVariables(variables: NodeJS.ProcessEnv, tool: 'PIP' | 'UV'): Index[] {
  const options = ['no-index', ...(tool === 'PIP' ? PIP_OPTIONS : UV_OPTIONS)];
  return options.flatMap((option) => indexesOf(option, variables[variableOf(tool, option)]));
}

/** pip's settings in force, by option. `environment` is the folder of the project's virtual environment. */
export const pipSettings = cached(
  (project, environment: string): Map<string, { value: string; file?: string }> => {
    const chosen = project.env.PIP_CONFIG_FILE;
    const own = environment ? ['pip.conf', 'pip.ini'].map((name) => path.join(environment, name)) : [];
    // A chosen file that exists turns the user's files off, and the null device turns all off.
    const usual = pipFiles(project).filter(
      (file) => !(chosen && project.isFile(chosen) && file.startsWith(project.home)),
    );
    const files = /^(\/dev\/null|nul)$/i.test(chosen ?? '')
      ? []
      : [...usual, ...own, ...(chosen ? [chosen] : [])];
    const settings = new Map<string, { value: string; file?: string }>();
    for (const wanted of ['global', 'install']) {
      for (const file of files) {
        for (const { section, key, lines } of project.parsed(file, readIni) ?? []) {
          const value = lines
            .map(({ text }) => text)
            .join('\n')
            .trim();
          if (section === wanted) settings.set(key, { value, file: workspaceFile(project, file) });
        }
      }
    }
    for (const option of ['no-index', 'proxy', 'cert', ...PIP_OPTIONS]) {
      const value = project.env[variableOf('PIP', option)];
      if (value) settings.set(option, { value });
    }
    return settings;
  },
);

export const pipIndexes = cached((project, environment: string): ChosenIndex[] => {
  const settings = pipSettings(project, environment);
  return ['no-index', ...PIP_OPTIONS].flatMap((option) =>
    indexesOf(option, settings.get(option)?.value).map((index) => ({
      ...index,
      file: settings.get(option)?.file,
    })),
  );
});

/** pip reads no file in the project, but a build that copies one into place does, so its indexes may hold a name. */
export const strayPipIndexes = cached((project, folder: string): ChosenIndex[] => {
  const chosen = workspaceFile(project, project.env.PIP_CONFIG_FILE ?? '');
  return project
    .inAndAbove(folder, 'pip.conf', 'pip.ini', '.pip/pip.conf')
    .filter((file) => file !== chosen)
    .flatMap((file) =>
      (project.parsed(file, readIni) ?? [])
        .flatMap(({ key, lines }) => lines.flatMap(({ text }) => indexesOf(key, text)))
        .map((index): ChosenIndex => ({
          ...index,
          role: 'extra',
          file,
          closed: `${file} names an index, but pip reads it only through PIP_CONFIG_FILE`,
        })),
    );
});

function readUvSettings(text: string): ChosenIndex[] {
  const { root, fault } = readToml(text);
  return fault
    ? [{ address: '', role: 'extra', closed: "uv.toml can't be read, and it may choose the index" }]
    : uvIndexes(root);
}

/** The indexes of the uv.toml files that hold in `folder`, the strongest first. */
export const uvFileIndexes = cached((project, folder: string): ChosenIndex[] => {
  const chosen = project.env.UV_CONFIG_FILE;
  const files = chosen
    ? [chosen]
    : [...project.inAndAbove(folder, 'uv.toml').slice(0, 1), ...uvFiles(project)];
  return files.flatMap((file) =>
    (project.parsed(file, readUvSettings) ?? []).map((index) => ({
      ...index,
      file: workspaceFile(project, file),
    })),
  );
});
