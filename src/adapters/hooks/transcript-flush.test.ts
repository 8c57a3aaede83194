import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test, vi } from 'vitest';
import { createProject, createTempDirectory } from '../../../test/support/project.ts';
import { findBaseArchive } from '../../memory/archive/archive.ts';
import { getLastHookRunTime } from '../../workspace/hook-runs.ts';
import { waitForTranscriptFlush } from './transcript-flush.ts';

function createTranscript() {
  const path = join(createTempDirectory(), 'events.jsonl');
  const timestamp = new Date().toISOString();
  return {
    input: { session_id: 's', transcript_path: path, timestamp, stop_reason: 'end_turn' },
    logEvent: (type, data, time = timestamp) =>
      appendFileSync(path, `${JSON.stringify({ type, data, timestamp: time })}\n`),
  };
}

test("Copilot's stop hook captures an answer that is written after the hook starts", async () => {
  const project = createProject();
  const { input, logEvent } = createTranscript();
  logEvent('hook.start', { hookType: 'agentStop' }, '2026-01-01T00:00:00Z');
  logEvent('user.message', { content: 'Which port?' });
  const hookResult = project.cli(['hook', 'stop', '--host', 'copilot'], { stdin: JSON.stringify(input) });
  await vi.waitUntil(() => getLastHookRunTime('copilot', 'stop') > 0, { timeout: 60_000 });
  // Without the wait, the hook would have exited by now.
  await Promise.race([hookResult, sleep(1000)]);
  logEvent('assistant.message', { content: 'Port 80.' });
  logEvent('hook.start', { hookType: 'agentStop' });
  expect(await hookResult).toMatchObject({ status: 0, stdout: '{}\n' });
  const turns = [...findBaseArchive(project.base).queryTurns('true ORDER BY seq')];
  expect(turns.map(({ text }) => text)).toEqual(['Which port?', 'Port 80.']);
});

test('the wait ends at the timeout, and a harness that logs no hooks is not waited for', async () => {
  const { input } = createTranscript();
  await expect(waitForTranscriptFlush(input, 30)).resolves.toBeUndefined();
  await expect(waitForTranscriptFlush({ ...input, stop_reason: undefined }, Infinity)).resolves.toBeUndefined();
});
