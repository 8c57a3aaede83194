import type { SectionKey, SectionVersion, StatePage } from '../session/index.ts';
import { truncateText } from '../text/index.ts';
import { formatTextPage } from './text-page.ts';

export function formatStatePage({ page, freshness }: StatePage, section: SectionKey | undefined): string {
  if (!page) return `No ${section ?? 'state'} yet.`;
  return (freshness.stale ? `Stale (${freshness.reason}): re-verify.\n` : '') + formatTextPage(page);
}

export function formatSectionVersions(versions: readonly SectionVersion[], section: SectionKey): string {
  if (versions.length === 0) return `No earlier version of ${section}.`;
  return [
    `Earlier versions of ${section}. Restore one with state.restore {section, number}.`,
    ...versions.map(
      ({ version, replacedAt, text }) =>
        `${version}. replaced ${replacedAt.slice(0, 16).replace('T', ' ')}: ${truncateText(text.replace(/\s+/g, ' '), 200)}`,
    ),
  ].join('\n');
}
