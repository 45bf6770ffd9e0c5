import { setFlagsFromString } from 'node:v8';
import { createConnection } from 'vscode-languageserver/node';
import { serve } from '../../lsp/server';
import { readArguments, type Command } from '../command';

export const help = `Usage: probative lsp

Runs the language server over standard input and output. Any editor that speaks the Language Server Protocol gets
dependency findings as you type, with hovers and quick fixes, and findings on the lines that you have changed.`;

export const run: Command['run'] = (args) => {
  // Many clients add these two by themselves.
  readArguments(args, { stdio: { type: 'boolean' }, clientProcessId: { type: 'string' } });
  // The server stays all day and is mostly idle, so a small heap matters more than rare collections.
  setFlagsFromString('--semi-space-growth-factor=1');
  setFlagsFromString('--heap-growing-percent=20');
  serve(createConnection(process.stdin, process.stdout));
  // The connection ends the process when the editor says so or goes away.
  return new Promise(() => undefined);
};
