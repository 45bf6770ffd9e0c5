// The thread in which TypeScript runs, so that the editor's other requests don't wait for it.
import { createRequire } from 'node:module';
import { parentPort } from 'node:worker_threads';
import type * as TS from 'typescript';
import { programFor } from '../program';
import type { TypeQuestion, UndeclaredName } from '../question';
import { UndeclaredNames } from '../undeclared-names';

function answer(question: TypeQuestion): UndeclaredName[] {
  const ts = createRequire(import.meta.url)(question.compiler) as typeof TS;
  const program = programFor(ts, question);
  if (!program) return [];
  return question.files.flatMap(({ file, lines }, source) => {
    const parsed = program.getSourceFile(file);
    const names = parsed ? new UndeclaredNames(ts, program, parsed, lines).find() : [];
    return names.map((name) => ({ ...name, source }));
  });
}

parentPort?.on('message', (question: TypeQuestion) => parentPort?.postMessage(answer(question)));
