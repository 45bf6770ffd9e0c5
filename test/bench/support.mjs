import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { build } from 'esbuild';

const ROOT = path.resolve(import.meta.dirname, '../..');

export function median(values) {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];
}

/** The exports of these modules of server/, bundled as the product is, for timing them inside one process. */
export async function importSource(...modules) {
  const outfile = path.join(ROOT, 'dist/bench/source.cjs');
  await build({
    stdin: {
      contents: modules.map((module) => `export * from './server/${module}';`).join('\n'),
      resolveDir: ROOT,
    },
    outfile,
    bundle: true,
    platform: 'node',
    mainFields: ['module', 'main'],
    define: { 'import.meta.dirname': '__dirname' },
    logLevel: 'error',
  });
  return (await import(pathToFileURL(outfile).href)).default;
}
