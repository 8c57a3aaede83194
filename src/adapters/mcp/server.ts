import {
  type CallToolResult,
  ProtocolError,
  ProtocolErrorCode,
  Server,
  type ServerContext,
} from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { executeOperation, isEditorArgument, loadOperation, tools } from '../../operations/index.ts';
import { toCtxosError, VERSION } from '../../platform/index.ts';
import { type CallOptions, createContext } from '../../services.ts';
import { scheduleBackgroundSync } from '../../sync/index.ts';
import { isProject } from '../../workspace/index.ts';
import { connectToServer } from '../shared-server/client.ts';
import { dispatchOperation } from '../shared-server/dispatch.ts';
import { createCallOptionsProvider } from './call-options.ts';
import { INSTRUCTIONS } from './instructions.ts';
import { servePrompts } from './prompts.ts';
import { serveResources } from './resources.ts';
import { describeTool } from './tool-list.ts';

async function callTool(
  name: string,
  { root, ...rawArguments }: Record<string, unknown>,
  options: CallOptions,
): Promise<CallToolResult> {
  try {
    const context = createContext(options, root);
    const { text } = await dispatchOperation({ name, rawArguments, root }, context, async () =>
      executeOperation(await loadOperation(name), rawArguments, context, isEditorArgument),
    );
    return { content: [{ type: 'text', text }] };
  } catch (error) {
    return { content: [{ type: 'text', text: String(toCtxosError(error)) }], isError: true };
  }
}

function createServer(directory: string, isPinned: boolean): Server {
  // Use the low-level server: `executeOperation` validates arguments, and `describeTool` minimizes the schemas.
  const server = new Server(
    { name: 'ctxos', version: VERSION },
    { capabilities: { tools: {}, resources: {}, prompts: {} }, instructions: INSTRUCTIONS },
  );
  const getCallOptions = createCallOptionsProvider(server, directory, isPinned);
  server.setRequestHandler('tools/list', () => ({ tools: tools.map(describeTool) }));
  server.setRequestHandler('tools/call', async ({ params }, request) => {
    const tool = tools.find(({ name }) => name === params.name);
    if (!tool) throw new ProtocolError(ProtocolErrorCode.InvalidParams, `There is no tool ${params.name}.`);
    return callTool(tool.name, params.arguments ?? {}, await getCallOptions(request));
  });
  const getContext = async (request: ServerContext) => createContext(await getCallOptions(request), undefined);
  serveResources(server, getContext);
  servePrompts(server, getContext);
  return server;
}

/** Serves MCP on stdio until the client closes stdin. */
export function serveMcp(directory: string, isPinned: boolean): Promise<void> {
  // Errors are ignored here: the first tool call repeats the recovery and reports them.
  const caller = { via: 'system', client: 'recovery', agent: 'recovery' } as const;
  const options = { cwd: directory, caller, longLived: true, signal: new AbortController().signal, progress() {} };
  const context = createContext(options, undefined);
  context.services.recoverTransactions(context).catch(() => {});
  scheduleBackgroundSync(context.base, false);
  if (isProject(context.base)) void connectToServer(context.base, { preparation: 'refresh' });
  serveStdio(() => createServer(directory, isPinned), { onerror: (error) => console.error(`ctxos: ${error.message}`) });
  return new Promise((resolve) => process.stdin.once('end', resolve).once('close', resolve));
}
