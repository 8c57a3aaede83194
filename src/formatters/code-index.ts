import type { IndexSummary } from '../code/index.ts';
import { formatCount, formatList } from '../text/index.ts';

const MAX_LISTED_LANGUAGES = 8;

export function formatIndexSummary({ files, searchable, parsed, languages }: IndexSummary): string {
  const languageCounts = Object.entries(languages).map(([language, fileCount]) => `${language} ${fileCount}`);
  const languageList = languageCounts.length > 0 ? `: ${formatList(languageCounts, MAX_LISTED_LANGUAGES)}` : '';
  const lines = [`Indexed ${formatCount(searchable, 'file')}${languageList}. Newly parsed: ${parsed}.`];
  if (files > searchable) lines.push(`Skipped: ${files - searchable} (binary, over 10 MB, credentials or links).`);
  return lines.join('\n');
}
