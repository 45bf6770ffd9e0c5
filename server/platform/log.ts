type LogSink = (line: string) => void;

let sink: LogSink | undefined;

/** Until this is called, nothing is logged. */
export function logTo(destination: LogSink | undefined): void {
  sink = destination;
}

/**
 * One line for a decision or a command. The caller takes out secrets (`redactLine`, `Replay.redact`).
 * Pass a function where the text is costly to make.
 */
export function log(topic: string, message: string | (() => string)): void {
  if (!sink) return;
  const text = typeof message === 'string' ? message : message();
  sink(`[${topic}] ${text.replace(/\p{Cc}+/gu, ' ').slice(0, 2000)}`);
}
