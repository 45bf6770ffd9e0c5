/** The esbuild options of the extension and of the replay panel. */
export function editorBundles({ common, node }) {
  const loader = { '.svg': 'text' };
  return [
    {
      ...node,
      loader,
      entryPoints: ['extension/extension.ts'],
      outfile: 'dist/extension.cjs',
      external: ['vscode'],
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
