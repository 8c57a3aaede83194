import { type Chain, sanitizeInlineText } from '../map/index.ts';
import { formatCount } from '../text/index.ts';

export const formatSavedChain = ({ id, name, blocks }: Chain) =>
  `[${id}] ${sanitizeInlineText(name)}: ${formatCount(blocks.length, 'block')}`;

export const formatRemovedChain = ({ name }: Chain) => `Removed ${sanitizeInlineText(name)}.`;
