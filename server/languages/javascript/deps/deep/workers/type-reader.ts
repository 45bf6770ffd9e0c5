// The thread in which TypeScript runs, so that the editor's other requests don't wait for it.
import { parentPort } from 'node:worker_threads';
import type * as TS from 'typescript';
import { loadWithCodeCache } from '../../../../../platform/code-cache';
import { Programs } from '../program';
import type { TypeQuestion, UndeclaredName } from '../question';
import { UndeclaredNames } from '../undeclared-names';

const compilers = new Map<string, ReturnType<typeof loadWithCodeCache>>();

function answer(ts: typeof TS, question: TypeQuestion): UndeclaredName[] {
  const programs = new Programs(ts, question);
  const namesIn = (program: TS.Program, isAsked: (source: number) => boolean): UndeclaredName[] =>
    question.files.flatMap(({ file, lines }, source) => {
      const parsed = isAsked(source) && program.getSourceFile(file);
      const names = parsed ? new UndeclaredNames(ts, program, parsed).on(lines) : [];
      return names.map((name) => ({ ...name, source }));
    });
  const suspects = new Set(namesIn(programs.small(), () => true).map(({ source }) => source));
  return suspects.size === 0 ? [] : namesIn(programs.full(), (source) => suspects.has(source));
}

parentPort?.on('message', (question: TypeQuestion) => {
  const compiler = compilers.get(question.compiler) ?? loadWithCodeCache(question.compiler, 'typescript');
  compilers.set(question.compiler, compiler);
  const names = answer(compiler.exports as typeof TS, question);
  // The process may end as soon as it has the answer.
  compiler.storeCode();
  parentPort?.postMessage(names);
});
