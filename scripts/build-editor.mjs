/** The language client is nine tenths of the extension's code. In a file of its own, activation need not parse it. */
const clientApart = {
  name: 'client-apart',
  setup: (build) =>
    build.onResolve({ filter: /^\.\/client$/ }, ({ kind }) =>
      kind === 'dynamic-import' ? { path: './client.cjs', external: true } : undefined,
    ),
};

/** esbuild copies the hundreds of members of `vscode` for each module that imports it. Through this, it does so once. */
const sharedApi = {
  name: 'shared-api',
  setup(build) {
    build.onResolve({ filter: /^vscode$/, namespace: 'file' }, ({ kind }) =>
      kind === 'import-statement' ? { path: 'vscode', namespace: 'shared-api' } : undefined,
    );
    build.onLoad({ filter: /./, namespace: 'shared-api' }, () => ({ contents: "export * from 'vscode';" }));
  },
};

/** The esbuild options of the extension and of the replay panel. */
export function editorBundles({ common, node }) {
  const loader = { '.svg': 'text' };
  return [
    {
      ...node,
      loader,
      entryPoints: ['extension/extension.ts', 'extension/client.ts'],
      outdir: 'dist',
      outExtension: { '.js': '.cjs' },
      external: ['vscode'],
      // VS Code hands out its API through `require`.
      supported: { 'dynamic-import': false },
      plugins: [clientApart, sharedApi],
    },
    {
      ...common,
      loader,
      entryPoints: { panel: 'media/panel/main.ts' },
      outdir: 'dist/media',
      target: 'chrome130',
    },
  ];
}
