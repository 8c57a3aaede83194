import { sanitizeInlineText, type Task } from '../map/index.ts';
import { formatTaskDetails, type TaskDetails } from '../plans/index.ts';

const MAX_NOTES_LENGTH = 2000;

export const formatSavedTask = ({ id, status, title }: Task) => `[${id}] ${status}: ${sanitizeInlineText(title)}`;
export const formatStartedTask = (task: TaskDetails) => formatTaskDetails(task, MAX_NOTES_LENGTH).join('\n');
export const formatRemovedTask = ({ title }: Task) => `Removed ${sanitizeInlineText(title)}.`;
