export const toJsonLines = (...records) => records.map((record) => JSON.stringify(record)).join('\n');

export const createChatGptNode = (parent, role, text, overrides = {}) => ({
  parent,
  message: { author: { role }, content: { parts: [text] }, ...overrides },
});
const createClaudeRecord = (type, content, overrides = {}) => ({
  type,
  parentUuid: null,
  sessionId: 's',
  message: { role: type, content },
  ...overrides,
});
const createCodexRecord = (role, text) => ({
  type: 'response_item',
  payload: { type: 'message', role, content: [{ type: 'input_text', text }] },
});

/** For each import format: its name, its sample files, and the expected texts. */
export const IMPORT_SAMPLES = [
  [
    'chatgpt',
    {
      'conversations.json': JSON.stringify([
        {
          id: 'c',
          current_node: 'd',
          mapping: {
            a: createChatGptNode(null, 'user', 'Which port?'),
            old: createChatGptNode('a', 'assistant', 'An abandoned answer'),
            b: createChatGptNode('a', 'assistant', 'Lives in Lyon.', { recipient: 'bio' }),
            d: createChatGptNode('b', 'assistant', 'Port 80.\ue200cite\ue202turn0\ue201'),
          },
        },
      ]),
    },
    ['user: Which port?', 'identity: Lives in Lyon.', 'assistant: Port 80.'],
  ],
  [
    'claude',
    {
      'conversations.json': JSON.stringify([
        { uuid: 'c', chat_messages: [{ sender: 'human', text: 'Hello', content: [{ type: 'text', text: 'Hello' }] }] },
      ]),
      'memories.json': JSON.stringify({ conversations_memory: 'The user prefers short answers.' }),
    },
    ['user: Hello', 'preference: The user prefers short answers.'],
  ],
  [
    'claude-code',
    {
      's.jsonl': toJsonLines(
        createClaudeRecord('user', [
          { type: 'tool_result', content: 'ok' },
          { type: 'text', text: 'stop, use the staging bucket' },
        ]),
        createClaudeRecord('user', 'Injected', { isMeta: true }),
        createClaudeRecord('user', '<bash-stdout>x</bash-stdout>'),
        createClaudeRecord('assistant', [
          { type: 'thinking', thinking: 'Hm' },
          { type: 'text', text: 'Done' },
        ]),
      ),
    },
    ['user: stop, use the staging bucket', 'assistant: Done'],
  ],
  [
    'codex',
    {
      'rollout.jsonl': toJsonLines(
        { type: 'session_meta', payload: { id: 's' } },
        createCodexRecord('user', '<environment_context>x</environment_context>'),
        createCodexRecord('user', 'Fix it'),
        { type: 'event_msg', payload: { type: 'user_message', message: 'Fix it' } },
      ),
    },
    ['user: Fix it'],
  ],
  [
    'gemini',
    {
      'session.jsonl': toJsonLines(
        { sessionId: 's', projectHash: 'h' },
        { id: '1', type: 'user', content: 'First' },
        { id: '2', type: 'user', content: 'Taken back' },
        { $rewindTo: '2' },
        { id: '3', type: 'gemini', content: 'Draft' },
        { id: '3', type: 'gemini', content: 'Final' },
      ),
    },
    ['user: First', 'assistant: Final'],
  ],
  [
    'neutral',
    { 'chat.jsonl': toJsonLines({ conversation: 'c', id: 1, speaker: 'Caller', text: 'Hi' }) },
    ['Caller: Hi'],
  ],
  [
    'claude-memory',
    {
      'memory/MEMORY.md': '- [Tests](tests.md) how to test\n',
      'memory/tests.md': '---\nname: tests\nmetadata:\n  type: feedback\n---\nNo mocks.\n',
    },
    ['preference: No mocks.'],
  ],
  [
    'rules',
    {
      'CLAUDE.md': '# Shop\n\n@notes/more.md\n\n## Never\n\n- Use lodash in new code.\n',
      'notes/more.md': 'Run the linter before each commit.\n',
      '.cursor/rules/ts.mdc': '---\nglobs: *.ts\n---\nAlways name the return type.\n',
      '.github/instructions/a.instructions.md': '---\napplyTo: "**"\n---\nPrices are kept in cents.\n',
      '.windsurf/rules/a.md': '---\ntrigger: always_on\n---\nOrders live in one table.\n',
    },
    [
      'preference: Never: Use lodash in new code.',
      'workflow: Run the linter before each commit.',
      'preference: (in *.ts): Always name the return type.',
      'domain: Prices are kept in cents.',
      'domain: Orders live in one table.',
    ],
  ],
  [
    'cline',
    { 'memory-bank/progress.md': '# Progress\n\nThe cart is half done.\n' },
    ['execution: The cart is half done.'],
  ],
  [
    'serena',
    { '.serena/memories/code_style.md': 'Tabs are two spaces wide.\n' },
    ['preference: code style: Tabs are two spaces wide.'],
  ],
  [
    'memory-server',
    {
      'memory.json': toJsonLines(
        { type: 'entity', name: 'api', entityType: 'service', observations: ['listens on 8080'] },
        { type: 'relation', from: 'api', to: 'db', relationType: 'reads' },
      ),
    },
    ['domain: api (service): listens on 8080', 'relationship: api reads db'],
  ],
  [
    'mem0',
    { 'all.json': JSON.stringify({ results: [{ id: '1', memory: 'Prefers tea', userId: 'u1' }] }) },
    ['preference: u1: Prefers tea'],
  ],
  [
    'letta',
    {
      'a.af': JSON.stringify(
        JSON.stringify({
          blocks: [{ label: 'human', value: 'Teaches maths.' }],
          agents: [{ name: 'a', messages: [{ role: 'user', content: 'Hi' }] }],
        }),
      ),
    },
    ['identity: human: Teaches maths.', 'user: Hi'],
  ],
  [
    'basic-memory',
    { 'tea.md': '---\ntitle: Tea\n---\n- [fact] Brews at 80 degrees\n- pairs_with [[Cake]]\n' },
    ['domain: Tea: Brews at 80 degrees', 'relationship: Tea pairs with Cake'],
  ],
  [
    'okf',
    { 'index.md': '# All\n', 'tables/orders.md': '---\ntype: Table\n---\nOne row an order.\n' },
    ['tables/orders.md'],
  ],
];
