// Bundles everything that ships into dist/.
import { chmodSync, cpSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { build } from 'esbuild';
import { editorBundles } from './build-editor.mjs';
import { writeNotices } from './notices.mjs';
import { linkCliIntoPlugins } from './plugins.mjs';
import { writeConfigSchema } from './schema.mjs';

const GRAMMARS = ['bash', 'cpp', 'go', 'java', 'javascript', 'python', 'rust', 'tsx', 'typescript'];
const GRAMMAR_SOURCE = 'node_modules/@vscode/tree-sitter-wasm/wasm';
const COMPILER_SOURCE = 'node_modules/typescript/lib';

const common = { bundle: true, minify: true, metafile: true, logLevel: 'warning' };
const node = { ...common, platform: 'node', target: 'node20', mainFields: ['module', 'main'] };

// Bundled CommonJS libraries expect these three names.
const COMMONJS_GLOBALS = [
  "import { createRequire as __createRequire } from 'node:module';",
  'const require = __createRequire(import.meta.url), __filename = import.meta.filename, __dirname = import.meta.dirname;',
].join('');

/** Files in any folder of this name under server/, as paths from the project's root. */
function filesInFoldersNamed(name) {
  return readdirSync('server', { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile() && path.basename(entry.parentPath) === name)
    .map((entry) => path.join(entry.parentPath, entry.name));
}

const entriesByName = (files) => Object.fromEntries(files.map((file) => [path.parse(file).name, file]));
const isTypeScript = (file) => file.endsWith('.ts');

function copyInto(folder, files) {
  mkdirSync(folder, { recursive: true });
  for (const file of files) cpSync(file, path.join(folder, path.basename(file)));
}

rmSync('dist', { recursive: true, force: true });

// Probes are loaded by the user's own test processes, which may run an older Node.js.
const probes = filesInFoldersNamed('probes');
copyInto(
  'dist/probes',
  probes.filter((file) => !isTypeScript(file)),
);
copyInto('dist/data', filesInFoldersNamed('data'));
copyInto(
  'dist/grammars',
  ['tree-sitter.wasm', ...GRAMMARS.map((name) => `tree-sitter-${name}.wasm`)].map((file) =>
    path.join(GRAMMAR_SOURCE, file),
  ),
);
// The compiler looks for its libraries beside itself. Those of browsers are never loaded.
mkdirSync('dist/typescript');
for (const name of readdirSync(COMPILER_SOURCE).filter((one) =>
  /^lib\.(es(?!.*full)|decorators).*\.d\.ts$/.test(one),
)) {
  const withoutDocs = readFileSync(path.join(COMPILER_SOURCE, name), 'utf8').replace(
    /^\s*\/\*\*[^]*?\*\//gm,
    '',
  );
  writeFileSync(path.join('dist/typescript', name), withoutDocs);
}

const bundles = [
  {
    ...node,
    entryPoints: ['server/cli/launcher.ts'],
    outfile: 'dist/probative.cjs',
    external: ['./main.js'],
  },
  {
    ...node,
    entryPoints: { main: 'server/cli/main.ts', ...entriesByName(filesInFoldersNamed('workers')) },
    outdir: 'dist',
    chunkNames: 'chunks/[name]-[hash]',
    format: 'esm',
    splitting: true,
    sourcemap: true,
    sourcesContent: false,
    banner: { js: COMMONJS_GLOBALS },
  },
  {
    ...node,
    entryPoints: entriesByName(probes.filter(isTypeScript)),
    outdir: 'dist/probes',
    outExtension: { '.js': '.cjs' },
    target: 'node14',
    minify: false,
    // Runners load a reporter as `module.exports` itself, so those probes assign to it.
    logOverride: { 'commonjs-variable-in-esm': 'silent' },
  },
  {
    ...node,
    entryPoints: [`${COMPILER_SOURCE}/typescript.js`],
    outfile: 'dist/typescript/typescript.cjs',
    external: ['source-map-support'],
  },
  ...editorBundles({ common, node }),
];
const results = await Promise.all(bundles.map((options) => build(options)));
// The map of a chunk that holds only libraries would say nothing about a fault of ours, and the package has a size limit.
for (const { metafile } of results) {
  for (const [file, { inputs }] of Object.entries(metafile.outputs)) {
    if (Object.keys(inputs).every((input) => input.includes('node_modules/')))
      rmSync(`${file}.map`, { force: true });
  }
}
writeNotices(
  'dist/THIRD-PARTY-NOTICES.txt',
  results.map(({ metafile }) => metafile),
);
await writeConfigSchema('dist/probative.schema.json');
chmodSync('dist/probative.cjs', 0o755);
linkCliIntoPlugins();
