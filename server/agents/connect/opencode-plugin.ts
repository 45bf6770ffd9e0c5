/** The source of a plugin that hands OpenCode's events to the hook command. formats/opencode.ts reads them. */
export const opencodePlugin = (command: string): string => `import { exec } from 'node:child_process';

const COMMAND = ${JSON.stringify(command)};

export const Probative = async ({ client, directory }) => {
  // A subagent's work belongs to the task of the session that started it.
  const parents = new Map();
  const rootOf = (id) => (parents.has(id) ? rootOf(parents.get(id)) : id);
  const lastWords = new Map();
  const interrupted = new Set();

  const call = (event, id, fields) =>
    new Promise((resolve) => {
      const hook = exec(COMMAND, { cwd: directory }, (_error, answer) => resolve(answer));
      hook.stdin.on('error', () => {}).end(JSON.stringify({ event, session: rootOf(id), directory, ...fields }));
    })
      .then(JSON.parse)
      .catch(() => ({}));

  return {
    async 'chat.message'({ sessionID }, { parts }) {
      interrupted.delete(sessionID);
      if (!parents.has(sessionID)) await call('prompt', sessionID, { text: parts.map(({ text }) => text).join('') });
    },
    async 'tool.execute.before'({ tool, sessionID }, { args }) {
      const { deny } = tool === 'bash' ? await call('before', sessionID, { tool, args }) : {};
      if (deny) throw new Error(deny);
    },
    async 'tool.execute.after'({ tool, sessionID, args }, result) {
      if (typeof result?.output !== 'string') return;
      const { tell } = await call('after', sessionID, { tool, args, exit: result.metadata?.exit, text: result.output });
      if (tell) result.output += '\\n\\n' + tell;
    },
    async event({ event: { type, properties } }) {
      const { info, part, sessionID } = properties;
      if (type === 'session.created' && info.parentID) parents.set(info.id, info.parentID);
      if (type === 'message.part.updated' && part.type === 'text') lastWords.set(part.sessionID, part.text);
      if (type === 'session.error') interrupted.add(sessionID);
      if (type !== 'session.idle' || parents.has(sessionID) || interrupted.has(sessionID)) return;
      const { hold, notify } = await call('idle', sessionID, { text: lastWords.get(sessionID) });
      if (notify) await client.tui?.showToast({ body: { message: notify, variant: 'info', duration: 15000 } }).catch(() => {});
      if (hold) await client.session.prompt({ path: { id: sessionID }, body: { parts: [{ type: 'text', text: hold }] } });
    },
  };
};
`;
