// The thread in which TypeScript runs, so that the editor's other requests don't wait for it.
import { createRequire } from 'node:module';
import { parentPort } from 'node:worker_threads';
import type * as TS from 'typescript';
import { fullProgram, smallProgram } from '../program';
import type { TypeQuestion, UndeclaredName } from '../question';
import { UndeclaredNames } from '../undeclared-names';

function answer(question: TypeQuestion): UndeclaredName[] {
  const ts = createRequire(import.meta.url)(question.compiler) as typeof TS;
  const namesIn = (program: TS.Program, isAsked: (source: number) => boolean): UndeclaredName[] =>
    question.files.flatMap(({ file, lines }, source) => {
      const parsed = isAsked(source) && program.getSourceFile(file);
      const names = parsed ? new UndeclaredNames(ts, program, parsed).on(lines) : [];
      return names.map((name) => ({ ...name, source }));
    });
  const suspects = new Set(namesIn(smallProgram(ts, question), () => true).map(({ source }) => source));
  return suspects.size === 0 ? [] : namesIn(fullProgram(ts, question), (source) => suspects.has(source));
}

parentPort?.on('message', (question: TypeQuestion) => parentPort?.postMessage(answer(question)));
