// A scripted model on loopback that implements the streaming APIs of OpenAI (responses and chat), Anthropic and Gemini.
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text as readAll } from 'node:stream/consumers';

/** A call to a ctxos tool or a built-in editor tool, or the text of an answer. After the last step, it answers "done". */
type ModelReply = { tool: string; args: object; isEditorTool?: boolean } | string;
/** A function is called before the next reply. */
export type ModelStep = ModelReply | (() => Promise<unknown>);

interface RequestBody {
  readonly model?: string;
  readonly tools?: { function?: { name: string } }[];
  readonly messages?: { role: string }[];
}

function buildResponsesEvents(step: ModelReply, id: string, isCodeMode: boolean): object[] {
  const item =
    typeof step === 'string'
      ? { type: 'message', role: 'assistant', id, content: [{ type: 'output_text', text: step }] }
      : isCodeMode
        ? {
            type: 'custom_tool_call',
            call_id: id,
            name: 'exec',
            input: `text(await tools.${step.isEditorTool ? '' : 'mcp__ctxos__'}${step.tool}(${JSON.stringify(step.args)}))`,
          }
        : {
            type: 'function_call',
            call_id: id,
            namespace: step.isEditorTool ? undefined : 'mcp__ctxos',
            name: step.tool,
            arguments: JSON.stringify(step.args),
          };
  return [
    { type: 'response.created', response: { id } },
    { type: 'response.output_item.done', item },
    { type: 'response.completed', response: { id } },
  ];
}

function buildGeminiEvents(step: ModelReply): object[] {
  const part =
    typeof step === 'string'
      ? { text: step }
      : { functionCall: { name: `${step.isEditorTool ? '' : 'mcp_ctxos_'}${step.tool}`, args: step.args } };
  return [{ candidates: [{ content: { role: 'model', parts: [part] }, finishReason: 'STOP' }] }];
}

function buildChatEvents(step: ModelReply, id: string, { tools = [] }: RequestBody): object[] {
  // Copilot separates the server's name from the tool's with a hyphen.
  const prefix = tools.some((tool) => tool.function?.name.startsWith('ctxos-')) ? 'ctxos-' : 'ctxos_';
  const call = typeof step !== 'string' && {
    name: `${step.isEditorTool ? '' : prefix}${step.tool}`,
    arguments: JSON.stringify(step.args),
  };
  const delta = call ? { tool_calls: [{ index: 0, id, type: 'function', function: call }] } : { content: step };
  return [
    { id, choices: [{ index: 0, delta: { role: 'assistant', ...delta } }] },
    { id, choices: [{ index: 0, delta: {}, finish_reason: call ? 'tool_calls' : 'stop' }] },
  ];
}

function buildMessagesEvents(step: ModelReply, id: string, { model }: RequestBody): { type: string }[] {
  const isAnswer = typeof step === 'string';
  const usage = { input_tokens: 1, output_tokens: 1 };
  const [block, delta] = isAnswer
    ? [
        { type: 'text', text: '' },
        { type: 'text_delta', text: step },
      ]
    : [
        { type: 'tool_use', id, name: `${step.isEditorTool ? '' : 'mcp__ctxos__'}${step.tool}`, input: {} },
        { type: 'input_json_delta', partial_json: JSON.stringify(step.args) },
      ];
  const events = [
    { type: 'message_start', message: { id, type: 'message', role: 'assistant', model, content: [], usage } },
    { type: 'content_block_start', index: 0, content_block: block },
    { type: 'content_block_delta', index: 0, delta },
    { type: 'content_block_stop', index: 0 },
    { type: 'message_delta', delta: { stop_reason: isAnswer ? 'end_turn' : 'tool_use' }, usage },
    { type: 'message_stop' },
  ];
  return events;
}

function formatEventStream(path: string, step: ModelReply, id: string, body: RequestBody): string {
  const formatEvent = (event: object) => `data: ${JSON.stringify(event)}\n\n`;
  if (path.endsWith('/responses'))
    return buildResponsesEvents(step, id, body.model !== 'mock')
      .map(formatEvent)
      .join('');
  if (path.includes('/chat/')) return `${buildChatEvents(step, id, body).map(formatEvent).join('')}data: [DONE]\n\n`;
  if (!path.endsWith('/messages')) return buildGeminiEvents(step).map(formatEvent).join('');
  return buildMessagesEvents(step, id, body)
    .map((event) => `event: ${event.type}\n${formatEvent(event)}`)
    .join('');
}

export async function startMockModel() {
  let [steps, requests, auxiliaryRequests]: [ModelStep[], string[], string[]] = [[], [], []];
  let subagentSteps: Record<string, ModelStep[]> = {};
  let responseCount = 0;
  const selectSteps = ({ messages = [] }: RequestBody) => {
    const firstPrompt = JSON.stringify(messages.find(({ role }) => role === 'user') ?? '');
    return Object.entries(subagentSteps).find(([prompt]) => firstPrompt.includes(prompt))?.[1] ?? steps;
  };
  const server = createServer(async (request, response) => {
    const [[path = ''], bodyText] = [(request.url ?? '').split('?'), await readAll(request)];
    if (request.method !== 'POST' || path.endsWith('/count_tokens')) return void response.writeHead(404).end();
    const body: RequestBody = JSON.parse(bodyText);
    // A request with no tools asks for a title or a summary.
    const isTurn = path.endsWith('/responses') || Boolean(body.tools?.length);
    (isTurn ? requests : auxiliaryRequests).push(bodyText);
    const remainingSteps = isTurn ? selectSteps(body) : [];
    let step = remainingSteps.shift() ?? 'done';
    for (; typeof step === 'function'; step = remainingSteps.shift() ?? 'done') await step();
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    response.end(formatEventStream(path, step, `c${++responseCount}`, body));
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    /**
     * Sets the next chat's steps, and those of each subagent by its prompt. The returned arrays collect the request
     * bodies that the model receives.
     */
    setSteps(nextSteps: ModelStep[], stepsByPrompt: Record<string, ModelStep[]> = {}) {
      [steps, requests, auxiliaryRequests] = [[...nextSteps], [], []];
      subagentSteps = structuredClone(stepsByPrompt);
      return { requests, auxiliaryRequests };
    },
  };
}
