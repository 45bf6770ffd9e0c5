/** Shows what is under way on standard error: in place on a terminal, else a line for each new step. */
export function startProgress(): { show(text: string): void; end(): void } {
  const { stderr } = process;
  let last = '';
  const clear = (): void => void (stderr.isTTY && last && stderr.write('\r\x1b[K'));
  return {
    show(text) {
      if (text === last) return;
      clear();
      stderr.write(stderr.isTTY ? `${text}…`.slice(0, (stderr.columns || 80) - 1) : `${text}…\n`);
      last = text;
    },
    end: clear,
  };
}

/** Aborts when the user interrupts, so that test processes are ended and locks freed before we exit. */
export function interruption(): AbortSignal {
  const controller = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM'] as const) process.once(signal, () => controller.abort());
  return controller.signal;
}
