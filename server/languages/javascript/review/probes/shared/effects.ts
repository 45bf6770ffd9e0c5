import childProcess from 'child_process';
import dgram from 'dgram';
import dns from 'dns';
import fs from 'fs';
import { syncBuiltinESMExports } from 'module';
import net from 'net';
import workerThreads from 'worker_threads';

const FILE_EFFECT =
  /^(write|append|open|mk|rm|unlink|rename|copy|cp|[lf]?(chmod|chown|utimes|truncate)|(sym)?link|createWrite)/;

/** Calls `onEffect` before each write, process, connection, timer or look at the working folder. It may throw, to keep that from happening. */
export function watchEffects(onEffect: () => void): void {
  const watch = (holder: object, names: RegExp): void => {
    const members = holder as Record<string, unknown>;
    for (const name of Object.getOwnPropertyNames(holder).filter((each) => names.test(each))) {
      const member = members[name];
      if (typeof member !== 'function') continue;
      // A proxy keeps the function's own properties, such as what `promisify` looks for.
      members[name] = new Proxy(member, {
        apply(original, receiver, args: unknown[]): unknown {
          const isReading = name.startsWith('open') && (args[1] ?? 'r') === 'r';
          if (!isReading) onEffect();
          return Reflect.apply(original, receiver, args);
        },
        construct(original, args, made): object {
          onEffect();
          return Reflect.construct(original, args, made) as object;
        },
      });
    }
  };
  watch(fs, FILE_EFFECT);
  watch(fs.promises, FILE_EFFECT);
  watch(childProcess, /^(exec|spawn|fork)/);
  watch(net.Socket.prototype, /^connect$/);
  watch(net.Server.prototype, /^listen$/);
  watch(dgram, /^createSocket$/);
  watch(dns, /^(lookup|resolve)/);
  watch(workerThreads, /^Worker$/);
  watch(process, /^(exit|abort|kill|chdir|cwd|nextTick)$/);
  watch(globalThis, /^(fetch|set(Timeout|Interval|Immediate)|queueMicrotask)$/);
  syncBuiltinESMExports();
}
