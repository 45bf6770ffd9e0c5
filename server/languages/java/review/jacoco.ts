import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import type { RunSetup } from '../../../lab/runners/runner';
import { namesIn } from '../../../platform/files';
import { assetPath, fileNamed } from '../../../platform/paths';
import { countedLines, filesBelow, outputOf } from '../../../questions/coverage/native';
import { addToVariable, type CoverageTool } from '../../../questions/coverage/tool';

const LIBRARIES = [
  'org/jacoco/org.jacoco.core',
  'org/ow2/asm/asm',
  'org/ow2/asm/asm-commons',
  'org/ow2/asm/asm-tree',
];

/** The newest jar of an artifact in Maven's local repository. */
function jarOf(artifact: string, env: NodeJS.ProcessEnv, classifier = ''): string | undefined {
  const repository =
    /-Dmaven\.repo\.local=(\S+)/.exec(env.MAVEN_OPTS ?? '')?.[1] ?? path.join(homedir(), '.m2', 'repository');
  return namesIn(path.join(repository, artifact))
    .sort((a, b) => b.localeCompare(a, 'en', { numeric: true }))
    .map((version) =>
      path.join(repository, artifact, version, `${path.basename(artifact)}-${version}${classifier}.jar`),
    )
    .find(existsSync);
}

const agentOf = (env: NodeJS.ProcessEnv): string | undefined =>
  jarOf('org/jacoco/org.jacoco.agent', env, '-runtime');
const dataOf = ({ scratch }: RunSetup): string => path.join(scratch, 'jacoco.exec');
const classOf = (file: string): string => path.posix.basename(file, '.java');

/** JaCoCo, where its Maven plugin has been used on this machine. */
export const jacoco: CoverageTool = {
  isInstalled: (env) => agentOf(env) !== undefined && LIBRARIES.every((library) => jarOf(library, env)),

  prepare(run, files) {
    const includes = files.map((file) => `*${classOf(file)}*`).join(':');
    const agent = `"-javaagent:${agentOf(run.env)}=destfile=${dataOf(run)},includes=${includes}"`;
    addToVariable(run, 'JAVA_TOOL_OPTIONS', agent);
  },

  async read(run, files) {
    const names = new Set(files.map(classOf));
    const classes = filesBelow(run.root, /\.class$/).filter((file) =>
      names.has(path.basename(file).split(/[$.]/)[0] ?? ''),
    );
    const classPath = LIBRARIES.map((library) => jarOf(library, run.env)).join(path.delimiter);
    const args = ['-cp', classPath, assetPath('probes', 'JacocoLines.java'), dataOf(run), ...classes];
    const output = await outputOf('java', args, {
      cwd: run.scratch,
      env: { ...run.env, JAVA_TOOL_OPTIONS: undefined },
    });
    const counts = (output ?? '').split(/\r?\n/).map((row): [string | undefined, number, number] => {
      const [source = '', line, count] = row.split('\t');
      return [fileNamed(source, files), Number(line), Number(count)];
    });
    return countedLines(counts, files);
  },
};
