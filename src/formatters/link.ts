import { type AddedLink, type Link, sanitizeInlineText } from '../map/index.ts';
import { formatCount } from '../text/index.ts';

export const formatAddedLink = ({ link, from, to }: AddedLink) =>
  `${sanitizeInlineText(from.name)} ${link.type} ${sanitizeInlineText(to.name)}`;

export const formatRemovedLinks = (links: readonly Link[]) => `Removed ${formatCount(links.length, 'link')}.`;
