import { expect, test } from 'vitest';
import { PromptShell } from '../../extension/watch/prompt-shell';

function zshAtItsPrompt() {
  const shell = new PromptShell();
  shell.show('zsh', 10_000);
  return shell;
}

test.for(['node', 'python', 'bash', undefined])(
  "a line is zsh's though its program shows first as %s",
  (name) => {
    const shell = zshAtItsPrompt();
    shell.show(name, 15_000);
    expect(shell.start(15_100)).toBe('zsh');
  },
);

test('a long script does not become the shell of the line that follows at once', () => {
  const shell = zshAtItsPrompt();
  shell.start(15_000);
  shell.show('bash', 15_100);
  shell.end(0, 60_000);
  expect(shell.start(60_010)).toBe('zsh');
});

test('the first line of a new terminal has the shell that shows, but no runtime', () => {
  expect(zshAtItsPrompt().start(10_100)).toBe('zsh');
  const shell = zshAtItsPrompt();
  shell.show('node', 10_050);
  expect(shell.start(10_100)).toBeUndefined();
});

test('a shell that a profile starts takes over', () => {
  const shell = zshAtItsPrompt();
  shell.show('fish', 12_000);
  expect(shell.start(15_000)).toBe('fish');
});

test('a shell that a line opens reads the next lines, until it is left', () => {
  const shell = zshAtItsPrompt();
  shell.start(15_000);
  shell.show('fish', 15_100);
  shell.end(undefined, 20_000);
  expect(shell.start(20_000)).toBe('fish');
  shell.end(0, 21_000);
  expect(shell.start(25_000)).toBe('fish');
  shell.end(0, 25_010);
  shell.show('zsh', 25_200);
  expect(shell.start(30_000)).toBe('zsh');
});
