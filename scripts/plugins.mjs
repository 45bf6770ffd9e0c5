// Writes plugins/ and the marketplace files from the table of agents, and links the built CLI into each plugin.
// The manifests are committed, since agents read them from a checkout that may never be built.
import { linkSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { build } from 'esbuild';

const { name, version, license, description } = JSON.parse(readFileSync('package.json', 'utf8'));
const about = { name, version, description, license, author: { name: 'Probative' } };
const AGENTS = ['claude', 'codex', 'copilot', 'gemini'];

async function agentSetups() {
  const options = {
    entryPoints: ['server/agents/connect/agents.ts'],
    bundle: true,
    format: 'esm',
    platform: 'node',
  };
  const { outputFiles } = await build({ ...options, write: false });
  return (await import(`data:text/javascript,${encodeURIComponent(outputFiles[0].text)}`)).AGENT_SETUPS;
}

/** Each file's text, by its path. */
export async function pluginFiles() {
  const setups = await agentSetups();
  const hooks = (agent, root) => {
    const own = `node "${root}/start.cjs" hook ${agent} --via plugin`;
    const command = { own, posix: `${own} || true`, powershell: `try { ${own} } catch {}; exit 0` };
    const { header, events } = setups[agent].settings(command);
    return {
      ...header,
      hooks: Object.fromEntries(Object.entries(events).map(([event, entry]) => [event, [entry]])),
    };
  };
  const mcp = (root, more) => ({
    mcpServers: { probative: { command: 'node', args: [`${root}/start.cjs`, 'mcp'], ...more } },
  });
  const market = (agent) => ({
    name,
    owner: about.author,
    metadata: { description },
    plugins: [{ name, description, source: `./plugins/${agent}` }],
  });
  const manifests = {
    '.claude-plugin/marketplace.json': market('claude'),
    'plugins/claude/.claude-plugin/plugin.json': { ...about, ...mcp('${CLAUDE_PLUGIN_ROOT}') },
    'plugins/claude/hooks/hooks.json': hooks('claude', '${CLAUDE_PLUGIN_ROOT}'),
    '.agents/plugins/marketplace.json': {
      name,
      plugins: [{ name, source: { source: 'local', path: './plugins/codex' } }],
    },
    'plugins/codex/.codex-plugin/plugin.json': { ...about, mcpServers: './.mcp.json' },
    'plugins/codex/.mcp.json': mcp('.', { cwd: '.' }),
    'plugins/codex/hooks/hooks.json': hooks('codex', '${PLUGIN_ROOT}'),
    '.github/plugin/marketplace.json': market('copilot'),
    'plugins/copilot/plugin.json': { ...about, hooks: 'hooks.json', ...mcp('${PLUGIN_ROOT}') },
    'plugins/copilot/hooks.json': hooks('copilot', '${PLUGIN_ROOT}'),
    'plugins/gemini/gemini-extension.json': {
      name,
      version,
      description,
      ...mcp('${extensionPath}', { cwd: '${workspacePath}' }),
    },
    'plugins/gemini/hooks/hooks.json': hooks('gemini', '${extensionPath}'),
  };
  const start = readFileSync('scripts/plugin-start.cjs', 'utf8');
  return Object.fromEntries([
    ...Object.entries(manifests).map(([file, value]) => [file, `${JSON.stringify(value, null, 2)}\n`]),
    ...AGENTS.map((agent) => [`plugins/${agent}/start.cjs`, start]),
    // The CLI finds its files from the nearest package.json.
    ...AGENTS.map((agent) => [`plugins/${agent}/package.json`, '{ "private": true, "type": "module" }\n']),
  ]);
}

/** An agent copies a plugin's folder when it installs it. Hard links give each its own CLI at no cost in space. */
export function linkCliIntoPlugins() {
  const files = readdirSync('dist', { recursive: true, withFileTypes: true }).filter((entry) =>
    entry.isFile(),
  );
  for (const folder of AGENTS.map((agent) => path.join('plugins', agent))) {
    rmSync(path.join(folder, 'dist'), { recursive: true, force: true });
    for (const { parentPath, name } of files) {
      mkdirSync(path.join(folder, parentPath), { recursive: true });
      linkSync(path.join(parentPath, name), path.join(folder, parentPath, name));
    }
  }
}

if (process.argv[1] === import.meta.filename) {
  for (const [file, text] of Object.entries(await pluginFiles())) {
    mkdirSync(path.dirname(file), { recursive: true });
    writeFileSync(file, text);
  }
}
