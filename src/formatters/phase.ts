import { type Phase, sanitizeInlineText } from '../map/index.ts';

export const formatSavedPhase = ({ id, title }: Phase) => `[${id}] ${sanitizeInlineText(title)}`;
