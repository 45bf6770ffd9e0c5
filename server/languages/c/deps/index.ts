import type { Ecosystem } from '../../../deps/ecosystem';
import { CMAKE, MAKEFILE } from './build-files';

const SOURCE = /\.(c|cc|cpp|cxx|c\+\+|cppm|ixx|h|hh|hpp|hxx|h\+\+|ipp|inl|tpp)$/i;

const INCLUDE = /^#\s*include\s*[<"]/m;

function fence(language: string, text: string): string | undefined {
  if (/^(c|h|cc|cpp|cxx|hpp|c\+\+)$/.test(language)) return 'snippet.cpp';
  if (/^(make|makefile|mk)$/.test(language)) return 'Makefile';
  // A compiler's command line reads as a recipe does.
  if (
    /^(sh|bash|shell|console|)$/.test(language) &&
    /^(\$ )?(gcc|g\+\+|clang(\+\+)?) /m.test(text) &&
    !INCLUDE.test(text)
  )
    return 'Makefile';
  if (language === 'cmake') return 'CMakeLists.txt';
  if (language !== '') return undefined;
  if (INCLUDE.test(text)) return 'snippet.cpp';
  if (/^(cmake_minimum_required|(add|target)_compile_options)\s*\(/m.test(text)) return 'CMakeLists.txt';
  return /^C(XX)?FLAGS\s*[:+?]?=/m.test(text) ? 'Makefile' : undefined;
}

export const c: Ecosystem = {
  id: 'c',
  title: 'this machine',
  reads: (file) => SOURCE.test(file) || MAKEFILE.test(file) || CMAKE.test(file),
  fence,
  watches: [
    '**/{CMakeLists.txt,Makefile,GNUmakefile,makefile,meson.build,configure.ac,.gitmodules}',
    '**/*.{cmake,mk}',
  ],
  load: () => import('./resolver'),
};
