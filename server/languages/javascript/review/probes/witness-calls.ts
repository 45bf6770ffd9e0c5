// Loaded through NODE_OPTIONS. Records the plain-data calls of some functions, or calls them with the inputs in its settings.
import fs from 'fs';
import path from 'path';
import { performance } from 'perf_hooks';
import vm from 'vm';
import { threadId } from 'worker_threads';
import type {
  CallInput,
  CallResult,
  PlainValue,
  SearchRecord,
  SearchSettings,
} from '../../../../review/search/values';
import { watchEffects } from './shared/effects';

// Taken now, since tests mock these.
const { openSync, writeSync, readFileSync } = fs;
const { stringify } = JSON;
const now = performance.now.bind(performance);

const MOST_CALLS = 2000;
const MOST_ITEMS = 100;
const LONGEST_RECORD = 3000;
/** Milliseconds in which a batch of calls must end. A call that is under way then is dropped. */
const BATCH_LIMIT = 100;
const NAMED_VALUES: Record<string, unknown> = { undefined, NaN, Infinity, '-Infinity': -Infinity };
const DROPPED = new Error('Probative has ended this call.');

type Callable = (...args: unknown[]) => unknown;
/** An empty array and an empty object of the module's own realm, which under Jest is not ours. */
type Realm = () => [unknown[], Record<string, unknown>];

function encode(value: unknown, depth = 0): PlainValue {
  if (value === null || typeof value === 'boolean' || typeof value === 'string') return value;
  if (typeof value === 'number' && Number.isFinite(value) && !Object.is(value, -0)) return value;
  if (value === undefined || (typeof value === 'number' && value !== 0))
    return { kind: 'code', text: String(value) };
  if (typeof value === 'bigint') return { kind: 'code', text: `${value}n` };
  if (typeof value !== 'object' || depth > 6 || Object.keys(value).length > MOST_ITEMS) throw DROPPED;
  if (Array.isArray(value) && value.length <= MOST_ITEMS)
    return { kind: 'list', items: Array.from(value, (item) => encode(item, depth + 1)) };
  const prototype = Object.getPrototypeOf(value) as object | null;
  if (prototype && Object.getPrototypeOf(prototype)) throw DROPPED;
  const entries = Object.entries(Object.getOwnPropertyDescriptors(value)).map(
    ([key, field]): [string, PlainValue] => {
      // To read a getter would run the project's code.
      if (!('value' in field)) throw DROPPED;
      return [key, encode(field.value, depth + 1)];
    },
  );
  return { kind: 'map', entries };
}

function decode(value: PlainValue, realm: Realm): unknown {
  if (typeof value !== 'object' || !value) return value;
  if (value.kind === 'float') return value.value;
  if (value.kind === 'code')
    return value.text in NAMED_VALUES ? NAMED_VALUES[value.text] : BigInt(value.text.slice(0, -1));
  const [list, record] = realm();
  if ('items' in value)
    return Object.assign(
      list,
      value.items.map((item) => decode(item, realm)),
    );
  for (const [key, item] of value.entries)
    Object.defineProperty(record, key as string, {
      value: decode(item, realm),
      enumerable: true,
      writable: true,
      configurable: true,
    });
  return record;
}

/** What instrumented code calls, as `process.probativeWitness`. */
function probeFor(folder: string): object {
  const { inputs, timeLimit } = JSON.parse(
    readFileSync(path.join(folder, 'settings.json'), 'utf8'),
  ) as SearchSettings;
  const log = openSync(path.join(folder, `${process.pid}-${threadId}.jsonl`), 'a');
  const write = (record: SearchRecord): void => {
    const line = stringify(record);
    if (line.length <= LONGEST_RECORD) writeSync(log, `${line}\n`);
  };
  const [wrapped, counts, receivers] = [
    new Map<number, Callable>(),
    new Map<number, number>(),
    new WeakMap<object, CallInput>(),
  ];
  const call = { isOpen: false, isDropped: false, blocks: new Set<number>() };
  if (inputs)
    watchEffects(() => {
      if (!call.isOpen) return;
      call.isDropped = true;
      throw DROPPED;
    });

  const argumentsOf = (args: ArrayLike<unknown>, more = {}): CallInput | undefined => {
    try {
      return Array.from(args, (value) => ({ value: encode(value), ...more }));
    } catch {
      return undefined;
    }
  };
  const called = (target: number, args: ArrayLike<unknown>, receiver?: object): void => {
    counts.set(target, (counts.get(target) ?? 0) + 1);
    if (inputs || (counts.get(target) ?? 0) > MOST_CALLS) return;
    const [made, own] = [receiver ? receivers.get(receiver) : [], argumentsOf(args)];
    if (made && own) write({ target, seed: [...made, ...own] });
  };

  function resultOf(invoke: (input: CallInput) => unknown, input: CallInput): CallResult | undefined {
    Object.assign(call, { isOpen: true, isDropped: false });
    try {
      const value = invoke(input);
      (value as Partial<Promise<unknown>> | undefined)?.catch?.(() => undefined)?.catch(() => undefined);
      return call.isDropped ? undefined : { value: encode(value) };
    } catch (error) {
      const { name = 'Error', message } = Object(error) as Partial<Error>;
      if (error === DROPPED || call.isDropped) return undefined;
      return { error: /call stack size/.test(message ?? '') ? 'RecursionError' : String(name) };
    } finally {
      call.isOpen = false;
    }
  }

  function makeCalls(target: number, invoke: (input: CallInput) => unknown): void {
    const own = inputs?.[target] ?? [];
    const end = now() + timeLimit;
    let at = 0;
    const batch = (): void => {
      for (const stop = now() + BATCH_LIMIT / 4; at < own.length && now() < stop; at += 1) {
        call.blocks.clear();
        const first = resultOf(invoke, own[at] ?? []);
        const result = first && resultOf(invoke, own[at] ?? []);
        const isUnstable = result && stringify(first) !== stringify(result);
        write({ target, at, result, isUnstable, path: [...call.blocks].sort().join() });
      }
    };
    const streams = [process.stdout, process.stderr].map(
      (stream) => [stream, Object.getOwnPropertyDescriptor(stream, 'write')] as const,
    );
    for (const [stream] of streams) stream.write = () => true;
    const context = vm.createContext({ batch });
    while (at < own.length && now() < end) {
      try {
        vm.runInContext('batch()', context, { timeout: BATCH_LIMIT });
      } catch {
        call.isOpen = false;
        at += 1;
      }
    }
    for (const [stream, original] of streams)
      if (original) Object.defineProperty(stream, 'write', original);
      else Reflect.deleteProperty(stream, 'write');
  }

  return {
    called,
    entered: (block: number): void => void call.blocks.add(block),
    made(receiver: object, args: ArrayLike<unknown>): void {
      const made = inputs ? undefined : argumentsOf(args, { isForReceiver: true });
      if (made) receivers.set(receiver, made);
    },
    wrap: (target: number) => (fn: Callable) => {
      wrapped.set(target, fn);
      return new Proxy(fn, {
        apply: (_, receiver, args: unknown[]) => (called(target, args), fn.apply(receiver, args)),
      });
    },
    /** At the end of the function's module. A method is given by its class and its name. */
    loaded(target: number, realm: Realm, subject: unknown = wrapped.get(target), method?: string): void {
      if (!inputs?.[target]?.length || typeof subject !== 'function') return;
      try {
        // Another process, or another load, may have made the calls.
        openSync(path.join(folder, `${target}.taken`), 'wx');
      } catch {
        return;
      }
      makeCalls(target, (input) => {
        const [made = [], own = []] = [true, undefined].map((isForReceiver) =>
          input
            .filter((each) => each.isForReceiver === isForReceiver)
            .map(({ value }) => decode(value, realm)),
        );
        if (!method) return (subject as Callable)(...own);
        const isStatic = !(method in (subject.prototype as object));
        const receiver = (isStatic ? subject : Reflect.construct(subject, made)) as Record<string, Callable>;
        return receiver[method]?.(...own);
      });
    },
  };
}

const folder = process.env.PROBATIVE_WITNESS;
// Jest gives its tests a copy of `process`, and a global of their own.
if (folder) Object.assign(process, { probativeWitness: probeFor(folder) });
