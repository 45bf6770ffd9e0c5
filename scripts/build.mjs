// Bundles everything that ships into dist/.
import { chmodSync, cpSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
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

const commonJs = {
  ...node,
  outdir: 'dist',
  outExtension: { '.js': '.cjs' },
  define: { 'import.meta.dirname': '__dirname', 'import.meta.url': '__filename' },
  // A script that load-program.ts has compiled can't import.
  supported: { 'dynamic-import': false },
};

const FLAT_MAP = btoa('{"version":3,"sources":["library"],"mappings":"AAAA"}');

/** A map of the libraries would say nothing about a fault of ours, and the package has a size limit. */
const unmappedLibraries = {
  name: 'unmapped-libraries',
  setup: ({ onLoad }) =>
    onLoad({ filter: /node_modules.*\.[cm]?js$/ }, ({ path: file }) => ({
      contents: `${readFileSync(file, 'utf8')}\n//# sourceMappingURL=data:application/json;base64,${FLAT_MAP}`,
    })),
};

/** Tree-sitter imports `module` where it has a `require` of its own, so that import must not become a call of it. */
const bundledModuleImport = {
  name: 'bundled-module-import',
  setup({ onResolve, onLoad }) {
    const namespace = 'module-import';
    onResolve({ filter: /^module$/ }, ({ kind }) =>
      kind === 'dynamic-import' ? { path: 'module', namespace } : undefined,
    );
    onLoad({ filter: /^module$/, namespace }, () => ({
      contents: "export { createRequire } from 'node:module';",
    }));
  },
};

/**
 * Every start reads the whole program, so large libraries that few starts need are files of their own. This maps what
 * the source imports to the CommonJS entry, which has the exports that Node.js would give.
 */
const SEPARATE_LIBRARIES = new Map([
  ...[
    '@socketregistry/packageurl-js',
    '@xmldom/xmldom',
    'ajv',
    'jstat',
    'markdown-it',
    'npm-high-impact',
    'npm-registry-fetch',
    'vscode-languageserver/node',
  ].map((name) => [name, createRequire(import.meta.url).resolve(name)]),
  // The two parts of @npmcli/config that this file imports must share their objects.
  ['./npm-config', './server/languages/javascript/deps/registry/npm-config.ts'],
]);

const libraryFile = (name) => `libraries/${name.match(/\w+/g).join('-')}`;

const separateLibraries = {
  name: 'separate-libraries',
  setup: ({ onResolve }) =>
    onResolve(
      { filter: new RegExp(`^(${[...SEPARATE_LIBRARIES.keys()].join('|')})$`) },
      ({ path: name }) => ({
        path: `./${libraryFile(name)}.cjs`,
        external: true,
      }),
    ),
};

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
    ...commonJs,
    entryPoints: { probative: 'server/cli/launcher.ts', worker: 'server/cli/worker.ts' },
  },
  {
    ...commonJs,
    entryPoints: ['server/cli/program.ts'],
    sourcemap: true,
    sourcesContent: false,
    legalComments: 'none',
    plugins: [separateLibraries, unmappedLibraries, bundledModuleImport],
  },
  {
    ...commonJs,
    entryPoints: [...SEPARATE_LIBRARIES].map(([name, entry]) => ({ in: entry, out: libraryFile(name) })),
    legalComments: 'none',
  },
  {
    ...node,
    entryPoints: entriesByName(filesInFoldersNamed('workers')),
    outdir: 'dist',
    format: 'esm',
    banner: { js: COMMONJS_GLOBALS },
  },
  {
    ...node,
    entryPoints: entriesByName(probes.filter(isTypeScript)),
    outdir: 'dist/probes',
    outExtension: { '.js': '.cjs' },
    target: 'node14',
    minify: false,
    // Deno obeys NODE_OPTIONS too, and would refuse a probe the environment.
    banner: { js: '"use strict";\nif (!("Deno" in globalThis)) {' },
    footer: { js: '}' },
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
// ASCII is read many times faster, and esbuild leaves other letters in regular expressions.
const escaped = (letter) => `\\u${letter.charCodeAt(0).toString(16).padStart(4, '0')}`;
writeFileSync(
  'dist/program.cjs',
  readFileSync('dist/program.cjs', 'utf8').replace(/[\x80-\uffff]/g, escaped),
);
writeNotices(
  'dist/THIRD-PARTY-NOTICES.txt',
  results.map(({ metafile }) => metafile),
);
await writeConfigSchema('dist/probative.schema.json');
chmodSync('dist/probative.cjs', 0o755);
linkCliIntoPlugins();
