// Copilot writes its transcript asynchronously, and its stop hook's input has no answer. So the hook waits for the write.
import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { ignoreErrors } from '../../platform/index.ts';
import { decodeText } from '../../text/index.ts';
import { findFirstString, type HookInput, toFields } from './hook-input.ts';

const FLUSH_TIMEOUT_MS = 5000;
const POLL_INTERVAL_MS = 20;
const TAIL_BYTES = 64 * 1024;

function readTailLines(path: string): string[] {
  const descriptor = openSync(path, 'r');
  try {
    const buffer = Buffer.allocUnsafe(TAIL_BYTES);
    const start = Math.max(0, fstatSync(descriptor).size - TAIL_BYTES);
    return decodeText(buffer.subarray(0, readSync(descriptor, buffer, 0, TAIL_BYTES, start))).split('\n');
  } finally {
    closeSync(descriptor);
  }
}

/** Copilot logs the start of each hook after the turn's messages. `hookTime` is in epoch milliseconds. */
const hasHookRecord = (path: string, hookTime: number) =>
  readTailLines(path).some((line) => {
    const { type, timestamp } = toFields(line.includes('"hook.start"') && ignoreErrors(() => JSON.parse(line)));
    return type === 'hook.start' && Date.parse(String(timestamp)) >= hookTime;
  });

/** Resolves when the transcript has every message that precedes Copilot's stop hook, or after `timeoutMs`. */
export async function waitForTranscriptFlush(input: HookInput, timeoutMs = FLUSH_TIMEOUT_MS): Promise<void> {
  const path = findFirstString(input.transcript_path, input.transcriptPath);
  const hookTime = typeof input.timestamp === 'number' ? input.timestamp : Date.parse(String(input.timestamp));
  // VS Code's Local harness sends no stop reason, and does not log its hooks.
  if (!path || !hookTime || !findFirstString(input.stop_reason, input.stopReason)) return;
  const deadline = Date.now() + timeoutMs;
  while (!ignoreErrors(() => hasHookRecord(path, hookTime)) && Date.now() < deadline)
    await new Promise((resolve) => setTimeout(resolve, POLL_INTERVAL_MS));
}
