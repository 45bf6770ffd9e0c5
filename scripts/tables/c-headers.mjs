// Regenerates the table of headers that are real on some platform.
// Usage: node scripts/tables/c-headers.mjs INCLUDE_FOLDER...
// The bundled table is from each folder in lib/libc/include of Zig 0.17 (glibc, musl, Linux, macOS, the BSDs, MinGW
// and WASI), from the headers of GCC 7, 12 and 16, Clang 9 and 23 and libc++ 22, and from OpenSSL 1.0.2 to 4, curl
// and GoogleTest, whose headers come and go between releases.
import path from 'node:path';
import { filesUnder, sortedObject, writeTable } from './shared.mjs';

const NOT_A_HEADER = /(^|\/)__\w+\/|\.(idl|tlb|modulemap|txt|imp|json|gch|in|cc|inl|apinotes)$|\s/;

const folders = new Map();
for (const header of process.argv.slice(2).flatMap(filesUnder)) {
  if (NOT_A_HEADER.test(header)) continue;
  const { dir, base } = path.posix.parse(header.toLowerCase());
  folders.set(dir, (folders.get(dir) ?? new Set()).add(base));
}
writeTable('c', 'c-headers', sortedObject(folders));
