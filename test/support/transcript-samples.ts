const OFFLOAD_REQUEST = "ctxos: this work isn't recorded yet. Call ctxos remember once, with offload: true.";

export const createClaudeMessage = (uuid, parentUuid, type, content, overrides = {}) => ({
  type,
  uuid,
  parentUuid,
  sessionId: 's',
  message: { role: type, content },
  ...overrides,
});
export const createCodexMessage = (role, texts, kinds?) => ({
  type: 'response_item',
  payload: {
    type: 'message',
    role,
    content: [texts].flat().map((text) => ({ type: 'input_text', text })),
    internal_chat_message_metadata_passthrough: { content_item_kinds: kinds },
  },
});
const createCodexHeader = (overrides = {}) => ({ type: 'session_meta', payload: { id: 's', ...overrides } });
const GEMINI_HEADER = { sessionId: 's', projectHash: 'h', kind: 'main' };
const createGeminiMessage = (id, type, text, overrides = {}) => ({ id, type, content: [{ text }], ...overrides });
const createCopilotEvent = (id, type, data, overrides = {}) => ({ id, type, data, ...overrides });
const createCursorMessage = (role, text) => ({ role, message: { content: [{ type: 'text', text }] } });

const GEMINI_EXCHANGES = [
  GEMINI_HEADER,
  createGeminiMessage('1', 'user', 'Which port?'),
  createGeminiMessage('2', 'gemini', 'Port 80.'),
  createGeminiMessage('3', 'user', 'Which host?'),
  createGeminiMessage('4', 'gemini', 'The first.'),
];
const GEMINI_TURNS = ['user: Which port?', 'assistant: Port 80.', 'user: Which host?', 'assistant: The first.'];
const GEMINI_COMPRESSION = [
  createGeminiMessage('5', 'user', 'A summary of the chat'),
  createGeminiMessage('6', 'gemini', 'Got it. Thanks for the additional context!'),
  createGeminiMessage('7', 'user', 'Which host?'),
  createGeminiMessage('8', 'gemini', 'The first.'),
  { $patch: { removeIds: ['1', '2', '3', '4'] } },
];

/** For each sample: its format, the behavior that it shows, its records, and the expected turns. */
export const TRANSCRIPT_SAMPLES = [
  [
    'claude-code',
    'only typed text belongs to the user',
    [
      { type: 'cost-state', sessionId: 's', startTime: 1 },
      createClaudeMessage('1', null, 'user', 'Fix it<system-reminder>Be brief</system-reminder>'),
      createClaudeMessage('2', '1', 'user', 'A subtask', { isSidechain: true }),
      createClaudeMessage('3', '1', 'user', `Stop hook feedback:\n${OFFLOAD_REQUEST}`),
      createClaudeMessage('4', '3', 'user', 'A summary', { isCompactSummary: true }),
      createClaudeMessage('5', '4', 'user', 'A report', { origin: { kind: 'task-notification' } }),
      createClaudeMessage('6', '5', 'user', '<command-name>/plan</command-name><command-args>a < b</command-args>'),
      createClaudeMessage('7', '6', 'user', 'The expansion of /plan', { isMeta: true }),
      { type: 'attachment', uuid: '8', attachment: { type: 'queued_command', prompt: 'Also lint' } },
      createClaudeMessage('9', '8', 'user', [
        {
          type: 'tool_result',
          tool_use_id: 't',
          is_error: true,
          content: "The user doesn't want to proceed with this tool use. To tell you how, the user said:\nuse pnpm",
        },
      ]),
    ],
    ['user: Fix it', 'user: /plan a < b', 'user: Also lint', 'user: use pnpm'],
  ],
  [
    'claude-code',
    'a prompt with the parent of an earlier prompt replaces its branch',
    [
      createClaudeMessage('1', null, 'user', 'First'),
      createClaudeMessage('2', '1', 'assistant', 'One'),
      createClaudeMessage('3', '2', 'user', 'Rewound'),
      createClaudeMessage('4', '3', 'assistant', 'Rewound too'),
      createClaudeMessage('5', '2', 'user', 'Second'),
    ],
    ['user: First', 'assistant: One', 'user: Second'],
  ],
  [
    'codex',
    'IDE context, injected items and rolled-back turns are left out',
    [
      createCodexHeader(),
      createCodexMessage('user', '# Context from my IDE setup:\n\n## Open tabs:\n- a.ts\n\n## My request:\nFix it'),
      createCodexMessage('assistant', 'Fixed'),
      createCodexMessage('user', 'Rolled back'),
      createCodexMessage('user', '<recommended_plugins>x</recommended_plugins>'),
      createCodexMessage('assistant', 'Rolled back too'),
      { type: 'event_msg', payload: { type: 'thread_rolled_back', num_turns: 1 } },
      createCodexMessage('user', ['Injected', '<div>Ship it</div>'], ['skills.text', 'user.text']),
    ],
    ['user: Fix it', 'assistant: Fixed', 'user: <div>Ship it</div>'],
  ],
  [
    'codex',
    "a subagent's log has no turns",
    [createCodexHeader({ source: { subagent: 'review' } }), createCodexMessage('user', 'A subtask')],
    [],
  ],
  ['gemini', 'compression keeps every turn once', [...GEMINI_EXCHANGES, ...GEMINI_COMPRESSION], GEMINI_TURNS],
  [
    'gemini',
    'a rewind to a copy discards its original',
    [...GEMINI_EXCHANGES, ...GEMINI_COMPRESSION, { $rewindTo: '7' }],
    GEMINI_TURNS.slice(0, 2),
  ],
  [
    'gemini',
    'a replaced history is not repeated',
    [...GEMINI_EXCHANGES, ...GEMINI_COMPRESSION.slice(2), createGeminiMessage('9', 'user', 'Which host?')],
    [...GEMINI_TURNS, 'user: Which host?'],
  ],
  [
    'gemini',
    'a snapshot, hook output and file contents are left out',
    [
      ...GEMINI_EXCHANGES,
      createGeminiMessage('5', 'user', '<state_snapshot>x</state_snapshot>'),
      { $patch: { removeIds: ['1', '2'] } },
      createGeminiMessage('6', 'user', OFFLOAD_REQUEST),
      createGeminiMessage('7', 'user', 'Run the linter first', { displayContent: [{ text: 'Which host?' }] }),
      createGeminiMessage(
        '8',
        'user',
        '<hook_context>x</hook_context>Read @a\n--- Content from referenced files ---\nx',
      ),
    ],
    [...GEMINI_TURNS, 'user: Read @a'],
  ],
  ['gemini', "a subagent's log has no turns", [{ ...GEMINI_HEADER, kind: 'subagent' }, GEMINI_EXCHANGES[1]], []],
  [
    'copilot',
    'subagents, skills, hooks and rewound turns are left out',
    [
      createCopilotEvent('0', 'session.start', { sessionId: 's' }),
      createCopilotEvent('1', 'user.message', { content: 'Fix it', transformedContent: '<date/>Fix it' }),
      createCopilotEvent('2', 'user.message', { content: 'A subtask' }, { agentId: 'a' }),
      createCopilotEvent('3', 'user.message', { content: 'A skill', source: 'skill-pdf' }),
      createCopilotEvent('4', 'assistant.message', { content: 'Fixed' }),
      createCopilotEvent('5', 'user.message', { content: OFFLOAD_REQUEST }),
      createCopilotEvent('6', 'user.message', { content: 'Rewound' }),
      createCopilotEvent('7', 'session.snapshot_rewind', { upToEventId: '6' }),
    ],
    ['user: Fix it', 'assistant: Fixed'],
  ],
  [
    'cursor',
    'only the query belongs to the user',
    [
      createCursorMessage('user', '<attached_files>x</attached_files>\n<user_query>\nFix it\n</user_query>'),
      createCursorMessage('assistant', 'Fixed\n\n[REDACTED]'),
      createCursorMessage('user', `<user_query>${OFFLOAD_REQUEST}</user_query>`),
    ],
    ['user: Fix it', 'assistant: Fixed'],
  ],
  [
    'antigravity',
    'only the request belongs to the user',
    [
      { step_index: 0, type: 'USER_INPUT', content: '<USER_REQUEST>Fix it</USER_REQUEST><OTHER_DATA>x</OTHER_DATA>' },
      { step_index: 1, type: 'USER_INPUT', source: 'SYSTEM', content: 'Injected' },
      { step_index: 2, type: 'PLANNER_RESPONSE', content: 'Fixed' },
    ],
    ['user: Fix it', 'assistant: Fixed'],
  ],
  [
    'windsurf',
    'actions are left out',
    [
      { type: 'user_input', user_input: { user_response: 'Fix it' } },
      { type: 'code_action', code_action: { path: 'a.ts' } },
      { type: 'planner_response', planner_response: { response: 'Fixed' } },
    ],
    ['user: Fix it', 'assistant: Fixed'],
  ],
];
