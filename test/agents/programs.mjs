// How each agent is led to the scripted model, started without a terminal, and made to run a line.
export const PROGRAMS = {
  claude: {
    env: (url) => ({
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: 'dummy',
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    }),
    start: 'claude --allowedTools Bash,Agent -p "$PROMPT"',
    shell: (command, inBackground) => ({ tool: 'Bash', input: { command, run_in_background: inBackground } }),
  },
  codex: {
    env: () => ({ SCRIPTED_KEY: 'dummy' }),
    files: (url, root) => ({
      '.codex/config.toml': [
        'model = "gpt-5.5"',
        'model_provider = "scripted"',
        'sandbox_mode = "danger-full-access"',
        `model_providers.scripted = { name = "scripted", base_url = "${url}/v1", env_key = "SCRIPTED_KEY", wire_api = "responses" }`,
        `projects."${root}".trust_level = "trusted"\n`,
      ].join('\n'),
    }),
    start: 'codex exec --dangerously-bypass-hook-trust "$PROMPT"',
    shell: (cmd) => ({ tool: 'exec_command', input: { cmd, yield_time_ms: 30_000 } }),
  },
  copilot: {
    env: (url) => ({
      COPILOT_OFFLINE: 'true',
      COPILOT_AUTO_UPDATE: 'false',
      COPILOT_MODEL: 'gpt-4.1',
      COPILOT_PROVIDER_BASE_URL: `${url}/v1`,
      COPILOT_PROVIDER_API_KEY: 'dummy',
    }),
    files: (_url, root) => ({ '.copilot/config.json': JSON.stringify({ trustedFolders: [root] }) }),
    start: 'copilot --allow-all-tools -p "$PROMPT"',
    shell: (command) => ({ tool: 'bash', input: { command, description: 'A step', initial_wait: 200 } }),
  },
  gemini: {
    env: (url) => ({
      GOOGLE_GEMINI_BASE_URL: url,
      GEMINI_API_KEY: 'dummy',
      GEMINI_CLI_TRUST_WORKSPACE: 'true',
    }),
    files: () => ({
      '.gemini/settings.json': JSON.stringify({
        security: { auth: { selectedType: 'gemini-api-key' } },
        privacy: { usageStatisticsEnabled: false },
      }),
    }),
    start: 'gemini -m gemini-2.5-pro --approval-mode yolo -p "$PROMPT"',
    shell: (command) => ({ tool: 'run_shell_command', input: { command } }),
  },
  cline: {
    env: (url) => ({ CLINE_NO_AUTO_UPDATE: '1', MODEL_URL: `${url}/v1` }),
    files: () => ({
      '.cline/data/settings/global-settings.json': '{"telemetryOptOut":true,"autoUpdateEnabled":false}',
    }),
    start:
      'cline auth --provider openai-compatible --apikey dummy --modelid scripted --baseurl "$MODEL_URL" && cline --act --auto-approve true "$PROMPT"',
    shell: (line) => ({ tool: 'run_commands', input: { commands: [line] } }),
  },
  opencode: {
    env: () =>
      Object.fromEntries(
        ['AUTOUPDATE', 'MODELS_FETCH', 'DEFAULT_PLUGINS', 'LSP_DOWNLOAD'].map((each) => [
          `OPENCODE_DISABLE_${each}`,
          '1',
        ]),
      ),
    files: (url) => ({
      '.config/opencode/opencode.json': JSON.stringify({
        model: 'scripted/one',
        snapshot: false,
        provider: {
          scripted: {
            npm: '@ai-sdk/openai-compatible',
            options: { baseURL: `${url}/v1`, apiKey: 'dummy' },
            models: { one: {} },
          },
        },
      }),
    }),
    start: 'opencode run "$PROMPT"',
    shell: (command) => ({ tool: 'bash', input: { command, description: 'A step' } }),
  },
};
