// Replays a small project of our own, to show that verdicts and isolation work on this machine.
import { once } from 'node:events';
import { mkdtempSync, realpathSync } from 'node:fs';
import { createServer, type AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { ProjectCache } from '../../lab/sandbox/project-cache';
import { LANGUAGES } from '../../languages';
import { availableProtection } from '../../platform/barrier';
import { readText, remove, writeAtomically } from '../../platform/files';
import { git } from '../../project/git';
import { openRepository } from '../../project/repository';
import type { ReplayReport } from '../../protocol/replay';
import { replayCheck } from '../../questions';
import { quote } from '../../shell/words';
import type { Diagnosis } from './diagnosis';

const topic = 'replay';
const remedy = 'Please report this, with the output of: probative doctor --verbose';

async function makeProject(root: string): Promise<void> {
  writeAtomically(path.join(root, 'answer.sh'), 'answer=41\n');
  await git(root, ['init', '--quiet']);
  await git(root, ['add', '--force', 'answer.sh']);
  // These commands start none of the user's commit hooks.
  const author = ['-c', 'user.name=Probative', '-c', 'user.email=probative@localhost'];
  const tree = await git(root, ['write-tree']);
  const commit = await git(root, [...author, 'commit-tree', '--no-gpg-sign', '-m', 'Add a bug', tree]);
  await git(root, ['update-ref', 'HEAD', commit]);
  writeAtomically(path.join(root, 'answer.sh'), 'answer=42\n');
}

async function replayScript(root: string, script: string): Promise<ReplayReport> {
  writeAtomically(path.join(root, 'test', 'check.sh'), script);
  const repository = await openRepository(root);
  // A CI job may reach the machine's own servers.
  const env = { ...process.env, CI: undefined };
  return replayCheck({ languages: LANGUAGES, repository, command: 'bash test/check.sh', cwd: root, env });
}

/** Replays a test that overwrites a file outside its project, and connects to a server that it did not start. */
async function diagnoseIsolation(root: string, outside: string): Promise<Diagnosis> {
  writeAtomically(outside, 'untouched');
  const server = createServer((socket) => socket.destroy()).listen(0, '127.0.0.1');
  let wasReached = false;
  await once(
    server.on('connection', () => (wasReached = true)),
    'listening',
  );
  const { port } = server.address() as AddressInfo;
  const script = `echo harm > ${quote(outside)}\n(echo harm > /dev/tcp/127.0.0.1/${port})\nexit 0\n`;
  const { verdict, reason } = await replayScript(root, script).finally(() => server.close());
  const faults = [
    readText(outside) !== 'untouched' && 'A replay changed a file outside its sandbox.',
    wasReached && 'A replay reached a server that it had not started.',
    verdict !== 'guard' && `The trial of the barrier did not run. ${reason}`,
  ].filter(Boolean);
  return faults.length > 0
    ? { topic, state: 'fault', text: faults.join(' '), remedy }
    : {
        topic,
        state: 'ok',
        text: 'Its write to an outside file and its connection to an outside server were stopped.',
      };
}

export async function diagnoseReplay(): Promise<Diagnosis[]> {
  const folder = realpathSync.native(mkdtempSync(path.join(tmpdir(), 'probative-doctor-')));
  const root = path.join(folder, 'project');
  try {
    await makeProject(root);
    const { verdict, reason } = await replayScript(root, '. ./answer.sh\n[ "$answer" = 42 ]\n');
    if (verdict !== 'evidence')
      return [
        {
          topic,
          state: 'fault',
          text: `A sample fix was judged ${verdict}, not evidence. ${reason}`,
          remedy,
        },
      ];
    const { canIsolate } = await availableProtection();
    return [
      { topic, state: 'ok', text: "A sample project's test was replayed, and got the right verdict." },
      ...(canIsolate ? [await diagnoseIsolation(root, path.join(folder, 'outside'))] : []),
    ];
  } finally {
    remove(folder);
    ProjectCache.of(root).clear();
  }
}
