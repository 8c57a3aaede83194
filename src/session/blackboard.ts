import { join } from 'node:path';
import { writeAtomic } from '../platform/index.ts';
import type { MarkdownDocument } from '../text/index.ts';
import { type Base, getModifiedTimeMs, getStorePath, hasStore } from '../workspace/index.ts';
import { type ActiveTask, listActiveTasks } from './active-task.ts';
import { CORE_FILE_FORMAT_TAG } from './core-file-templates.ts';
import { parseOffsetTimestamp } from './freshness.ts';
import { readStoreMarkdown } from './read-store-markdown.ts';
import { backUpReplacedText } from './replaced-text-backup.ts';
import { parseState, readStateMarker } from './state.ts';
import { formatTaskWithinBytes } from './task-summary.ts';

export const BLACKBOARD_FILE = 'blackboard.md';
const MAX_BLACKBOARD_BYTES = 300;

/** Returns the first unchecked item of "Next steps", if `state` was updated after `task` started. */
export function findPlannedStep(task: ActiveTask, state: MarkdownDocument | undefined): string | undefined {
  const updatedAt = state && parseOffsetTimestamp(readStateMarker(state, 'updated') ?? '');
  // The marker has a resolution of 1 second.
  if (!updatedAt || updatedAt + 1000 <= task.startedAt || updatedAt > Date.now()) return undefined;
  const steps = parseState(state).sections.next.split('\n');
  return steps.find((step) => !/^[-*] \[x\]/i.test(step))?.replace(/^([-*+]|\d+[.)]) +(\[ \] )?/, '');
}

/** Writes the newest task to blackboard.md, if the store exists. The file is derived, so it needs no lock or backup. */
export function updateBlackboard(base: Base): void {
  const [task] = listActiveTasks(base);
  // The store is in the main work tree, where a linked work tree's task would be misattributed.
  if (!task || !hasStore(base) || base.root !== base.mainRoot) return;
  const isStateNewer = getModifiedTimeMs(join(base.storeDir, 'STATE.md')) + 1000 > task.startedAt;
  const plannedNextStep = isStateNewer ? findPlannedStep(task, readStoreMarkdown(base, 'STATE.md')) : undefined;
  const lines = formatTaskWithinBytes(task, plannedNextStep, MAX_BLACKBOARD_BYTES - CORE_FILE_FORMAT_TAG.length - 1);
  const text = `${lines.join('\n')}\n${CORE_FILE_FORMAT_TAG}\n`;
  const existingDocument = readStoreMarkdown(base, BLACKBOARD_FILE);
  if (existingDocument?.bytes.toString() === text) return;
  if (existingDocument?.getText() && !existingDocument.raw.includes(CORE_FILE_FORMAT_TAG))
    backUpReplacedText(base, 'blackboard', existingDocument.getText());
  writeAtomic(getStorePath(base, BLACKBOARD_FILE), text, { durable: false });
}
