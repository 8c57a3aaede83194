import type { ConfigPart, SystemInfo } from '../editor.ts';
import { createManagedFilePart, MANAGED_FILE_MARKER } from '../file-part.ts';
import { getLauncherCommand } from '../launcher.ts';

const PLUGIN_EVENTS = ['session-start', 'prompt', 'post-tool', 'subagent-start', 'pre-compact', 'stop'];

/** Forwards OpenCode's events to `ctxos hook`. Version 1 calls the default export's `server`, and version 2 `setup`. */
const renderPlugin = (system: SystemInfo) => `// ${MANAGED_FILE_MARKER}
import { execFile } from 'node:child_process';

const { command, args } = ${JSON.stringify(getLauncherCommand(system, 'hook'))};
const FILE_TOOL = /^(read|edit|multiedit|write|patch|apply_patch)$/;

function createHookRunner(cwd) {
  const runHook = (event, sessionID, fields) =>
    new Promise((resolve) => {
      const options = { timeout: 30000, windowsHide: true };
      const child = execFile(command, [...args, event, '--host', 'opencode'], options, (error, text) => resolve(error ? '' : text.trim()));
      child.stdin.on('error', () => {}).end(JSON.stringify({ sessionID, cwd, ...fields }));
    }).catch(() => '');
  // A chat keeps its brief until a compaction, so that the model's prompt cache stays valid.
  const briefs = new Map();
  const getBrief = (sessionID, isSubagent) => {
    if (!briefs.has(sessionID)) briefs.set(sessionID, runHook(isSubagent ? 'subagent-start' : 'session-start', sessionID));
    return briefs.get(sessionID);
  };
  return { runHook, briefs, getBrief };
}

async function createVersion1Hooks({ client, directory }) {
  const { runHook, briefs, getBrief } = createHookRunner(directory);
  const turns = new Map();
  const [subagents, interrupted, pendingStops] = [new Set(), new Set(), new Set()];
  return {
    'experimental.chat.system.transform': async ({ sessionID }, { system }) => {
      if (!sessionID || system[0]?.startsWith('You are a title generator')) return;
      const brief = await getBrief(sessionID, subagents.has(sessionID));
      // Some models' templates refuse a second system message.
      if (brief) system.push([system.pop(), brief].join('\\n\\n'));
    },
    'chat.message': async ({ sessionID, agent, model }, output) => {
      const part = output?.parts?.findLast(({ type, synthetic }) => type === 'text' && !synthetic);
      if (!part || subagents.has(sessionID)) return;
      // The brief is built first, so that it does not quote this prompt.
      await getBrief(sessionID, false);
      turns.set(sessionID, { agent, model, prompt: part.text });
      const text = await runHook('prompt', sessionID, { prompt: part.text });
      // A synthetic part is sent to the model and not displayed. Parts are sorted by id.
      if (text) output.parts.push({ id: part.id + 'c', messageID: part.messageID, sessionID, type: 'text', text, synthetic: true });
    },
    'tool.execute.after': async ({ tool, sessionID, args: tool_input }, output) => {
      const text = FILE_TOOL.test(tool) && (await runHook('post-tool', sessionID, { tool_name: tool, tool_input }));
      if (text) output.output += '\\n\\n' + text;
    },
    'experimental.text.complete': async ({ sessionID }, { text }) => {
      if (turns.has(sessionID)) turns.get(sessionID).answer = text;
    },
    'experimental.session.compacting': async ({ sessionID }, { context }) => {
      const task = await runHook('pre-compact', sessionID);
      if (task) context.push(task);
    },
    event: async ({ event: { type, properties } }) => {
      const id = properties?.sessionID;
      if (type === 'session.created' && properties.info?.parentID) subagents.add(properties.info.id);
      if (type === 'session.compacted') briefs.delete(id);
      if (type === 'session.error') interrupted.add(id);
      if (type === 'session.status' && properties.status?.type === 'busy') interrupted.delete(id);
      if (type !== 'session.idle' || !turns.has(id)) return;
      const { agent, model, prompt, answer } = turns.get(id);
      turns.delete(id);
      const stop = runHook('stop', id, { prompt, last_assistant_message: answer, status: interrupted.has(id) ? 'aborted' : 'completed' });
      pendingStops.add(stop);
      const text = await stop;
      pendingStops.delete(stop);
      // The request for an offload goes to the agent and model that the user chose.
      if (text) await client.session.promptAsync({ path: { id }, body: { agent, model, parts: [{ type: 'text', text, synthetic: true }] } }).catch(() => {});
    },
    dispose: async () => void (await Promise.all(pendingStops)),
  };
}

async function registerVersion2Hooks({ location, session, tool }) {
  const { runHook, briefs, getBrief } = createHookRunner(location.directory);
  const prompts = new Map();
  const isSubagent = async (sessionID) => Boolean((await session.get({ sessionID }).catch(() => ({}))).parentID);
  const addContext = async ({ sessionID, system, messages }) => {
    const text = await (briefs.get(sessionID) ?? getBrief(sessionID, await isSubagent(sessionID)));
    if (text) system.push({ type: 'text', text: '\\n' + text });
    for (const { metadata, content } of messages) if (metadata?.ctxos) content.push({ type: 'text', text: '\\n\\n' + metadata.ctxos });
  };
  await session.hook('prompt', async (event) => {
    const { sessionID, prompt } = event;
    if (await isSubagent(sessionID)) return;
    // The brief is built first, so that it does not quote this prompt.
    await getBrief(sessionID, false);
    prompts.set(sessionID, prompt.text);
    const text = await runHook('prompt', sessionID, { prompt: prompt.text });
    // Metadata is stored with the message and not displayed. addContext sends it to the model.
    if (text) event.metadata = { ...event.metadata, ctxos: text };
  });
  // Every kind of request gets the same context, so that they share the model's prompt cache.
  await session.hook('context', addContext);
  await session.hook('generate', addContext);
  await session.hook('compaction', async (event) => {
    await addContext(event);
    const text = await runHook('pre-compact', event.sessionID);
    if (text) event.messages.push({ role: 'user', content: [{ type: 'text', text: 'Keep this in the summary:\\n' + text }] });
    briefs.delete(event.sessionID);
  });
  await tool.hook('execute.after', async (event) => {
    if (event.status !== 'completed' || !FILE_TOOL.test(event.tool)) return;
    const text = await runHook('post-tool', event.sessionID, { tool_name: event.tool, tool_input: event.input });
    const { content = [] } = event.result;
    if (text) event.result = { ...event.result, content: typeof content === 'string' ? content + '\\n\\n' + text : [...content, { type: 'text', text: '\\n\\n' + text }] };
  });
  await session.hook('experimental.idle', async ({ sessionID }) => {
    const prompt = prompts.get(sessionID);
    if (!prompts.delete(sessionID)) return;
    const message = (await session.context({ sessionID }).catch(() => [])).findLast(({ type }) => type === 'assistant');
    const answer = message?.content.flatMap(({ type, text }) => (type === 'text' ? text : [])).join('\\n');
    const text = await runHook('stop', sessionID, { prompt, last_assistant_message: answer });
    if (text) await session.synthetic({ sessionID, text }).catch(() => {});
  });
}

export default {
  id: 'ctxos',
  server: createVersion1Hooks,
  // Version 1 may also call setup, with a context that has no sessions.
  setup: (context) => (context.session?.hook ? registerVersion2Hooks(context) : undefined),
};
`;

export const createOpencodePluginPart = (system: SystemInfo, path: string): ConfigPart => ({
  ...createManagedFilePart('hooks', path, renderPlugin(system)),
  hooks: { host: 'opencode', events: PLUGIN_EVENTS },
  listMissingHooks: (text) => PLUGIN_EVENTS.filter((event) => !text.includes(`'${event}'`)),
});
