import childProcess from 'child_process';
import { syncBuiltinESMExports } from 'module';
import threads from 'worker_threads';
import { withoutFlags } from '../../../../../shell/flags';
import { describeError, openLog, type EventLog } from './events';

/** What AVA's workers send to its main process. It has held from AVA 4 to 7. */
interface AvaMessage {
  ava?: {
    type: string;
    title?: string;
    skip?: boolean;
    todo?: boolean;
    knownFailing?: boolean;
    options?: { file: string };
    err?: { formattedDetails?: AvaDetail[]; values?: AvaDetail[] };
  };
}

interface AvaDetail {
  label: string;
  formatted: string;
}

function describeFailure(error: NonNullable<AvaMessage['ava']>['err']): string {
  const details = (error?.formattedDetails ?? error?.values ?? []).map(
    ({ label, formatted }) => `${label}\n${formatted}`,
  );
  const [first = '', ...stack] = describeError(error).split('\n');
  const summary = details.join(' ').replace(/\s+/g, ' ').slice(0, 300);
  return [`${first} ${summary}`.trim(), ...details, ...stack].join('\n');
}

function listener(log: EventLog, fileOf: () => string): (message: AvaMessage) => void {
  let hasTests = false;
  return ({ ava }) => {
    const { type = '', title = '', skip, todo, knownFailing, err } = ava ?? {};
    const test = { type: 'test' as const, file: fileOf(), titles: [title] };
    hasTests ||= type === 'selected-test';
    if (type === 'selected-test' && (skip || todo)) log.write({ ...test, outcome: 'skipped' });
    if (type === 'test-passed') log.write({ ...test, outcome: knownFailing ? 'skipped' : 'passed' });
    if (type === 'test-failed') log.write({ ...test, outcome: 'failed', message: describeFailure(err) });
    const stopped = type === 'hook-failed' ? /^beforeEach hook for (.*)/s.exec(title)?.[1] : undefined;
    if (stopped) log.write({ ...test, titles: [stopped], outcome: 'failed', message: describeFailure(err) });
    else if (
      (type === 'uncaught-exception' && !hasTests) ||
      (type === 'hook-failed' && !title.startsWith('after'))
    )
      log.write({ type: 'load-error', file: test.file, message: describeFailure(err) });
  };
}

/** AVA has no reporter interface, so the messages of its workers, threads or processes, are read. */
export function probeAva(folder: string): void {
  const log = openLog(folder);
  const selection =
    log.selection?.only.map(({ titles }) => `--match=${titles.join(' ').replace(/^!|\\/g, '*')}`) ?? [];
  const args = withoutFlags(process.argv.slice(2), /^(-u|--update-snapshots|-w|--watch|--fail-fast)$/);
  process.argv.splice(2, Infinity, '--no-fail-fast', ...selection, ...args);

  threads.Worker = class extends threads.Worker {
    constructor(script: string | URL, options?: threads.WorkerOptions) {
      super(script, options);
      const file = (options?.workerData as AvaMessage['ava'])?.options?.file;
      if (file)
        this.on(
          'message',
          listener(log, () => file),
        );
    }
  };
  childProcess.fork = new Proxy(childProcess.fork, {
    apply(fork, self, forkArguments) {
      const child = Reflect.apply(fork, self, forkArguments) as childProcess.ChildProcess;
      let file = '';
      const send = child.send.bind(child) as (...sent: unknown[]) => boolean;
      child.send = (...sent: unknown[]) => {
        file ||= (sent[0] as AvaMessage).ava?.options?.file ?? '';
        return send(...sent);
      };
      return child.on(
        'message',
        listener(log, () => file),
      );
    },
  });
  syncBuiltinESMExports();
}
