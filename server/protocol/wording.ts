/** `1 test`, `2 tests`. */
export function counted(count: number, noun: string, plural = `${noun}s`): string {
  return `${count < 1000 ? count : count.toLocaleString('en-US')} ${count === 1 ? noun : plural}`;
}
