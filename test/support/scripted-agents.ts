// Each agent's side of its hooks: the payloads that it sends, and how it reads an answer. The shapes are those of the
// sources that docs/agents.md lists.
import path from 'node:path';

export interface Heard {
  context?: string;
  denial?: string;
  question?: string;
  hold?: string;
}

export interface Dialect {
  /** The name after `probative hook`. */
  hook: string;
  common(root: string, session: string): object;
  prompt(text: string): object;
  before(command: string): object;
  after(command: string, exitCode: number): object;
  edit(file: string, root: string): object;
  stop(isContinuing: boolean): object;
  // eslint-disable-next-line @typescript-eslint/no-explicit-any
  hear(answer: any): Heard;
}

const permission = ({
  permissionDecision,
  permissionDecisionReason,
  additionalContext,
}: Record<string, string> = {}) => ({
  context: additionalContext,
  denial: permissionDecision === 'deny' ? permissionDecisionReason : undefined,
  question: permissionDecision === 'ask' ? permissionDecisionReason : undefined,
});
const holdIn = ({ decision, reason }: Record<string, string> = {}) =>
  decision === 'block' ? reason : undefined;
const tool = (hook_event_name: string, tool_name: string, tool_input: object, more = {}) => ({
  hook_event_name,
  tool_name,
  tool_input,
  tool_use_id: 'call_1',
  ...more,
});

const claude: Dialect = {
  hook: 'claude',
  common: (cwd, session_id) => ({ session_id, cwd, transcript_path: null, permission_mode: 'default' }),
  prompt: (prompt) => ({ hook_event_name: 'UserPromptSubmit', prompt }),
  before: (command) => tool('PreToolUse', 'Bash', { command }),
  after: (command, exitCode) =>
    exitCode === 0
      ? tool(
          'PostToolUse',
          'Bash',
          { command },
          { tool_response: { stdout: '', stderr: '', interrupted: false } },
        )
      : tool('PostToolUseFailure', 'Bash', { command }, { error: `Exit code ${exitCode}\nnot ok` }),
  edit: (file, root) => tool('PostToolUse', 'Write', { file_path: path.join(root, file), content: '' }),
  stop: (stop_hook_active) => ({ hook_event_name: 'Stop', stop_hook_active }),
  hear: (answer) => ({ ...permission(answer.hookSpecificOutput), hold: holdIn(answer) }),
};

const codex: Dialect = {
  ...claude,
  hook: 'codex',
  common: (root, session) => ({ ...claude.common(root, session), model: 'a-model', turn_id: '1' }),
  after: (command) => tool('PostToolUse', 'Bash', { command }, { tool_response: '# tests 2\n' }),
  edit: (file) =>
    tool('PostToolUse', 'apply_patch', {
      command: `*** Begin Patch\n*** Update File: ${file}\n@@\n+x\n*** End Patch`,
    }),
};

const copilotInEditor: Dialect = {
  ...claude,
  hook: 'copilot',
  common: (cwd, session_id) => ({ session_id, cwd, timestamp: new Date().toISOString() }),
  before: (command) => tool('PreToolUse', 'run_in_terminal', { command, isBackground: false }),
  after: (command) => tool('PostToolUse', 'run_in_terminal', { command }, { tool_response: '# tests 2' }),
  edit: (file, root) => tool('PostToolUse', 'replace_string_in_file', { filePath: path.join(root, file) }),
  hear: ({ hookSpecificOutput }) => ({ ...permission(hookSpecificOutput), hold: holdIn(hookSpecificOutput) }),
};

const copilotCli: Dialect = {
  ...copilotInEditor,
  before: claude.before,
  after: (command, exitCode) =>
    tool(
      'PostToolUse',
      'bash',
      { command },
      {
        tool_result: {
          result_type: 'success',
          text_result_for_llm: `ok\n<exited with exit code ${exitCode}>`,
        },
      },
    ),
  edit: (file, root) => tool('PostToolUse', 'edit', { path: path.join(root, file) }),
  hear: (answer) => ({ ...permission(answer), hold: holdIn(answer) }),
};

const cursor: Dialect = {
  hook: 'cursor',
  common: (root, conversation_id) => ({ conversation_id, cursor_version: '3.0.0', workspace_roots: [root] }),
  prompt: (prompt) => ({ hook_event_name: 'beforeSubmitPrompt', prompt, attachments: [] }),
  before: (command) => ({ hook_event_name: 'beforeShellExecution', command, cwd: '', sandbox: false }),
  after: (command, exitCode) =>
    tool(
      'postToolUse',
      'Shell',
      { command },
      { cwd: '', tool_output: JSON.stringify({ exitCode, stdout: '' }) },
    ),
  edit: (file, root) => tool('postToolUse', 'Write', { file_path: path.join(root, file) }),
  stop: (isContinuing) => ({
    hook_event_name: 'stop',
    status: 'completed',
    loop_count: Number(isContinuing),
  }),
  hear: (answer) => ({
    context: answer.additional_context,
    denial: answer.permission === 'deny' ? answer.agent_message : undefined,
    question: answer.permission === 'ask' ? answer.user_message : undefined,
    hold: answer.followup_message,
  }),
};

const gemini: Dialect = {
  hook: 'gemini',
  common: copilotInEditor.common,
  prompt: (prompt) => ({ hook_event_name: 'BeforeAgent', prompt }),
  before: (command) => tool('BeforeTool', 'run_shell_command', { command }),
  after: (command, exitCode) =>
    tool(
      'AfterTool',
      'run_shell_command',
      { command },
      {
        tool_response: {
          llmContent: `Output: ok\n${exitCode ? `Exit Code: ${exitCode}\n` : ''}Process Group PGID: 7`,
        },
      },
    ),
  edit: (file) => tool('AfterTool', 'write_file', { file_path: file }),
  stop: (stop_hook_active) => ({ hook_event_name: 'AfterAgent', prompt_response: 'Done.', stop_hook_active }),
  hear(answer) {
    const refusal = answer.decision === 'deny' ? answer.reason : undefined;
    const context = answer.hookSpecificOutput?.additionalContext;
    return { context, denial: refusal, hold: refusal, question: answer.systemMessage };
  },
};

const commands = (command: string) => ({
  toolName: 'run_commands',
  parameters: { commands: JSON.stringify([command]) },
});

const cline: Dialect = {
  hook: 'cline',
  common: (root, taskId) => ({ clineVersion: '4.0.0', taskId, workspaceRoots: [root] }),
  prompt: (prompt) => ({ hookName: 'UserPromptSubmit', userPromptSubmit: { prompt, attachments: [] } }),
  before: (command) => ({ hookName: 'PreToolUse', preToolUse: commands(command) }),
  after: (command) => ({
    hookName: 'PostToolUse',
    postToolUse: { ...commands(command), result: '[object Object]', success: true, executionTimeMs: 300 },
  }),
  edit: (file) => ({
    hookName: 'PostToolUse',
    postToolUse: { toolName: 'editor', parameters: { path: file } },
  }),
  stop: () => ({ hookName: 'TaskComplete', taskComplete: { taskMetadata: { result: 'Done.' } } }),
  hear: ({ cancel, errorMessage, contextModification }) =>
    cancel ? { denial: errorMessage, hold: errorMessage } : { context: contextModification },
};

export const DIALECTS = { claude, codex, copilotInEditor, copilotCli, cursor, gemini, cline };
