import { mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { findShell } from './process';

/** Writes a program made of shell text. cmd.exe, which runs package scripts on Windows, needs a `.cmd` file beside it. */
export function writeShim(file: string, text: string, platform = process.platform, shell = findShell): void {
  mkdirSync(path.dirname(file), { recursive: true });
  writeFileSync(file, `#!/bin/sh\n${text}\n`, { mode: 0o755 });
  if (platform === 'win32') writeFileSync(`${file}.cmd`, `@"${shell()}" "%~dpn0" %*\r\n`);
}
