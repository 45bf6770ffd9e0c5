// Whether a replay and a look-up can work in this project.
import { mkdirSync, mkdtempSync, rmdirSync } from 'node:fs';
import path from 'node:path';
import { isAutomatic } from '../../checks/settings';
import { projectTestCommand } from '../../checks/suggestions';
import { DependencyChecker } from '../../deps';
import { LANGUAGES } from '../../languages';
import { projectEnvironment } from '../../lsp/terminals';
import { availableProtection } from '../../platform/barrier';
import { messageOf } from '../../platform/errors';
import { cacheDirectory } from '../../platform/paths';
import { findShell } from '../../platform/process';
import { findProgram, prependToPath } from '../../platform/programs';
import { accessFileProblem, allowsWithoutBarrier, grantedAddresses } from '../../project/access';
import { readConfig } from '../../project/config';
import { git } from '../../project/git';
import type { Repository } from '../../project/repository';
import { grantWarning, NO_BARRIER_WARNING } from '../../protocol/access';
import { planIn } from '../../lab/prepare';
import type { Diagnosis } from './diagnosis';

export async function diagnoseGit(repository: Repository): Promise<Diagnosis[]> {
  const { root } = repository;
  const topic = 'git';
  const [version, head, shallow] = await Promise.all([
    git(root, ['version']),
    git(root, ['rev-parse', '--quiet', '--verify', 'HEAD'], { accept: [1] }),
    git(root, ['rev-parse', '--is-shallow-repository']),
  ]);
  if (!head)
    return [
      {
        topic,
        state: 'fault',
        text: 'The repository has no commit.',
        remedy: 'Commit the code as it was before the change.',
      },
    ];
  if (shallow === 'true')
    return [
      {
        topic,
        state: 'warning',
        text: 'The clone is shallow, so the commit before a change may be missing.',
        remedy: 'Run: git fetch --unshallow',
      },
    ];
  return [{ topic, state: 'ok', text: `${version}, in ${root}.` }];
}

export async function diagnoseRunner({ root }: Repository): Promise<Diagnosis[]> {
  const topic = 'runner';
  findShell();
  const command = readConfig(root).command ?? (await projectTestCommand(root, process.cwd()));
  if (!command)
    return [
      {
        topic,
        state: 'warning',
        text: 'No test command was found.',
        remedy: 'Set "command" in probative.json.',
      },
    ];
  const env = await projectEnvironment(root);
  const { plan } = await planIn(LANGUAGES, root, command, root, env);
  const invocations = plan?.invocations ?? [];
  const isMissing = ({ argv: [program = ''], directory }: (typeof invocations)[number]): boolean => {
    const own = { ...env };
    for (const folder of [root, directory]) prependToPath(own, path.join(folder, 'node_modules', '.bin'));
    return !/[/\\]/.test(program) && !findProgram(program, own);
  };
  const missing = invocations.find(isMissing);
  if (missing)
    return [
      {
        topic,
        state: 'warning',
        text: `"${command}" runs ${missing.argv[0]}, which is not on PATH.`,
        remedy: "Install the project's dependencies, or activate its environment.",
      },
    ];
  const runners = [...new Set(invocations.flatMap(({ runner }) => runner ?? []))];
  const judged =
    runners.length > 0
      ? `gives each test a verdict through ${runners.join(' and ')}`
      : 'shows no runner that is known, so it may be judged by its exit status alone';
  return [{ topic, state: 'ok', text: `"${command}" ${judged}.` }];
}

export async function diagnoseSandbox(repository: Repository): Promise<Diagnosis[]> {
  const cache = cacheDirectory();
  try {
    mkdirSync(cache, { recursive: true });
    rmdirSync(mkdtempSync(path.join(cache, 'doctor-')));
  } catch (error) {
    return [
      {
        topic: 'sandbox',
        state: 'fault',
        text: `The cache folder can't be written: ${messageOf(error)}`,
        remedy: `Make ${cache} writable.`,
      },
    ];
  }
  const off: Diagnosis = {
    topic: 'replay',
    state: 'warning',
    text: 'Automatic replay is off for this repository.',
    remedy: 'Run "Probative: Turn Automatic Replay On" in the editor.',
  };
  return [
    await diagnoseBarrier(repository),
    diagnoseGrants(repository),
    ...(isAutomatic(repository) ? [] : [off]),
  ];
}

async function diagnoseBarrier(repository: Repository): Promise<Diagnosis> {
  const topic = 'barrier';
  const { canIsolate, summary } = await availableProtection();
  if (canIsolate) return { topic, state: 'ok', text: summary };
  return allowsWithoutBarrier(repository)
    ? {
        topic,
        state: 'warning',
        text: `${summary} You have allowed tests to be replayed unasked all the same.`,
        remedy: 'To take that back, run: probative access --remove --without-barrier',
      }
    : {
        topic,
        state: 'warning',
        text: `${summary} Nothing is replayed unasked.`,
        remedy: `${NO_BARRIER_WARNING} To allow that for tests, run: probative access --without-barrier`,
      };
}

function diagnoseGrants(repository: Repository): Diagnosis {
  const topic = 'access';
  const problem = accessFileProblem(repository);
  if (problem) return { topic, state: 'warning', text: problem };
  const grants = grantedAddresses(repository);
  return { topic, state: 'ok', text: grants.length > 0 ? grantWarning(grants) : 'No address is granted.' };
}

export async function diagnoseRegistries(root: string): Promise<Diagnosis[]> {
  const topic = 'registry';
  const probes = await new DependencyChecker({
    languages: LANGUAGES,
    root,
    trusted: true,
    offline: false,
  }).probeRegistries();
  if (probes.length === 0)
    return [{ topic, state: 'ok', text: 'The project declares no package, so none was asked.' }];
  return probes.map(({ title, name, answers }): Diagnosis => {
    const unknown = answers.find((answer) => answer.status === 'unknown');
    const registries = answers.map(({ registry }) => registry).join(', ');
    return unknown
      ? {
          topic,
          state: 'warning',
          text: `${title}: "${name}" could not be verified: ${unknown.cause}.`,
          remedy: "Check the package manager's registry, proxy and credentials.",
        }
      : { topic, state: 'ok', text: `${title}: ${registries} answered for "${name}".` };
  });
}
