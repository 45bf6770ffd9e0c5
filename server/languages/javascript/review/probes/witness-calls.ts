// Loaded through NODE_OPTIONS. Records the plain-data calls of some functions, or calls them with the inputs in its settings.
import { createHash } from 'crypto';
import fs from 'fs';
import path from 'path';
import { performance } from 'perf_hooks';
import vm from 'vm';
import { threadId } from 'worker_threads';
import type {
  CallInput,
  CallRecord,
  CallResult,
  PlainValue,
  SearchRecord,
  SearchSettings,
} from '../../../../questions/search/values';
import { reruns } from '../../runners/probes/shared/warm';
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
const METHODS = ['called', 'entered', 'made', 'wrap', 'loaded'] as const;
const DROPPED = new Error('Probative has ended this call.');

type Callable = (...args: unknown[]) => unknown;
type Probe = Record<(typeof METHODS)[number], (...args: never[]) => unknown>;
/** An empty array and an empty object of the module's own realm, which under Jest is not ours. */
type Realm = () => [unknown[], Record<string, unknown>];

/** The prototype of an object that some class has made. */
function classPrototypeOf(value: object): object | undefined {
  const prototype = Object.getPrototypeOf(value) as object | null;
  return prototype && Object.getPrototypeOf(prototype) ? prototype : undefined;
}

function encode(value: unknown, depth = 0): PlainValue {
  if (value === null || typeof value === 'boolean' || typeof value === 'string') return value;
  if (typeof value === 'number' && Number.isFinite(value) && !Object.is(value, -0)) return value;
  if (value === undefined || (typeof value === 'number' && value !== 0))
    return { kind: 'code', text: String(value) };
  if (typeof value === 'bigint') return { kind: 'code', text: `${value}n` };
  if (typeof value !== 'object' || depth > 6 || Object.keys(value).length > MOST_ITEMS) throw DROPPED;
  if (Array.isArray(value) && value.length <= MOST_ITEMS)
    return { kind: 'list', items: Array.from(value, (item) => encode(item, depth + 1)) };
  if (classPrototypeOf(value)) throw DROPPED;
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

/** `given` is what it may have changed: its arguments, and the fields of its receiver. */
const call = { isOpen: false, isDropped: false, blocks: new Set<number>(), given: [] as unknown[] };

/** What the last call has left behind. */
function aftermathOf(input: CallInput): Pick<CallRecord, 'altered' | 'leaves'> {
  const states = call.given.map((value) => {
    try {
      return encode(value);
    } catch {
      return null;
    }
  });
  const altered = input
    .filter((each) => !each.isForReceiver)
    .flatMap(({ value }, at) => (stringify(value) === stringify(states[at]) ? [] : [[at, states[at]]]));
  return {
    altered: Object.fromEntries(altered) as CallRecord['altered'],
    leaves: createHash('sha1').update(stringify(states)).digest('base64'),
  };
}

/** The class of an object that is no plain data. A promise says nothing until it is settled. */
function classOf(value: unknown): string | undefined {
  if (typeof value !== 'object' || !value || Array.isArray(value) || 'then' in value) return undefined;
  return classPrototypeOf(value)?.constructor.name;
}

/** What instrumented code calls, as `process.probativeWitness`. */
function probeFor(folder: string): Probe {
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
      const object = classOf(value);
      return call.isDropped ? undefined : object ? { object } : { value: encode(value) };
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
        const input = own[at] ?? [];
        const make = (): Pick<CallRecord, 'result' | 'altered' | 'leaves'> | undefined => {
          const result = resultOf(invoke, input);
          return result && { result, ...aftermathOf(input) };
        };
        const first = make();
        const again = first && make();
        const isUnstable =
          again && stringify([first.result, first.altered]) !== stringify([again.result, again.altered]);
        write({ target, at, ...again, isUnstable, path: [...call.blocks].sort().join() });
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
        call.given = own;
        if (!method) return (subject as Callable)(...own);
        const isStatic = !(method in (subject.prototype as object));
        const receiver = (isStatic ? subject : Reflect.construct(subject, made)) as Record<string, Callable>;
        const value = receiver[method]?.(...own);
        if (!isStatic) call.given = [...own, ...Object.values(receiver)];
        return value;
      });
    },
  };
}

function install(folder: string): void {
  watchEffects(() => {
    if (!call.isOpen) return;
    call.isDropped = true;
    throw DROPPED;
  });
  // The settings are read at the first use, since a warm runner starts its next worker before they are written.
  let probe: Probe | undefined;
  reruns.subscribe(() => (probe = undefined));
  const methods = METHODS.map(
    (name) => [name, (...args: never[]) => (probe ??= probeFor(folder))[name](...args)] as const,
  );
  // Jest gives its tests a copy of `process`, and a global of their own.
  Object.assign(process, { probativeWitness: Object.fromEntries(methods) });
}

if (process.env.PROBATIVE_WITNESS) install(process.env.PROBATIVE_WITNESS);
