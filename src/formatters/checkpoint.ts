import { type Checkpoint, sanitizeInlineText } from '../map/index.ts';
import type { AddedCheckpoint } from '../plans/index.ts';

export const formatAddedCheckpoint = ({ checkpoint, task }: AddedCheckpoint) =>
  `[${checkpoint.id}] for "${sanitizeInlineText(task.title)}"`;

export const formatRemovedCheckpoint = ({ command }: Checkpoint) => `Removed \`${sanitizeInlineText(command)}\`.`;
