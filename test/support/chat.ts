// Plays a chat through the hook handlers, writing a transcript in Claude Code's format.
import { randomUUID } from 'node:crypto';
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseHookCall } from '../../src/adapters/hooks/dialects.ts';
import { provideMemories } from '../../src/adapters/hooks/memory-provider.ts';
import { handleHook } from '../../src/session/hook-handlers.ts';
import { runHookJob } from '../../src/session/hook-jobs.ts';
import { composePromptContext } from '../../src/session/prompt-context.ts';
import { createTempDirectory } from './project.ts';

/** Returns the services of a hook call, which run in this process. The prompt hook gets memories but no code. */
function createHookServices(project, { caller }) {
  const context = project.context(caller);
  return {
    async findPromptContext(prompt, kind) {
      if (kind === 'code') return '';
      const limit = { maxCharacters: 10_000, maxTokens: 4000 };
      const { text, recordDelivery } = await composePromptContext(context, prompt, limit, [provideMemories]);
      await recordDelivery();
      return text;
    },
    startIndexing: async () => {},
    runJob: (name, input) => runHookJob(context, { name, input }),
  };
}

/** Handles one hook event in this process. `overrides` replaces fields of the parsed call. */
export function fireHookEvent(project, host, event, input, overrides = {}) {
  const call = { ...parseHookCall(host, event, { cwd: project.root, ...input }, '/'), ...overrides };
  return handleHook(call, createHookServices(project, call));
}

export function createChat(project, { host = 'claude-code', hasTranscript = true } = {}) {
  const sessionId = randomUUID();
  const transcriptPath = join(createTempDirectory(), `${sessionId}.jsonl`);
  let parentUuid = null;
  const chat = {
    sessionId,
    transcriptPath,
    name: sessionId.slice(-12),
    input: { cwd: project.root, session_id: sessionId, ...(hasTranscript && { transcript_path: transcriptPath }) },
    fireHook: (event, input, overrides) => fireHookEvent(project, host, event, { ...chat.input, ...input }, overrides),
    /** Appends one message to the transcript, and returns its record. */
    logMessage(role, content, overrides = {}) {
      const [uuid, timestamp] = [randomUUID(), new Date().toISOString()];
      const record = { type: role, parentUuid, uuid, sessionId, timestamp, message: { role, content }, ...overrides };
      appendFileSync(transcriptPath, `${JSON.stringify(record)}\n`);
      parentUuid = uuid;
      return record;
    },
    /** Plays one turn, and returns the prompt hook's text. `runTools` stands for the agent's work. */
    async playTurn(prompt, answer = 'Done.', runTools = () => {}) {
      const context = await chat.fireHook('prompt', { prompt });
      if (hasTranscript) chat.logMessage('user', prompt);
      await runTools();
      if (hasTranscript) chat.logMessage('assistant', answer);
      await chat.fireHook('stop', { last_assistant_message: answer });
      return context;
    },
  };
  return chat;
}
