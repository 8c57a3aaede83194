import type { OverviewView, ProjectPart } from '../../code/index.ts';
import { formatCount, formatList, truncateText } from '../../text/index.ts';
import { createLeveledSection, type OutputSection } from './sections.ts';

const formatSize = (bytes: number) => `${Math.max(1, Math.round(bytes / 1024))} KB`;
const formatListLine = (heading: string, items: readonly string[], maxItems: number) =>
  items.length > 0 ? [`${heading}: ${formatList(items, maxItems)}`] : [];

function formatPart({ path, fileCount, bytes, summary, highlights }: ProjectPart, hasDetails: boolean): string {
  const size =
    fileCount > 1 || path.endsWith('/') ? `${formatCount(fileCount, 'file')}, ${formatSize(bytes)}` : formatSize(bytes);
  const details = [truncateText(summary, 110), fileCount > 1 || !summary ? formatList(highlights, 12) : ''].filter(
    Boolean,
  );
  return `${path} (${size})${hasDetails && details.length > 0 ? `: ${details.join(' | ')}` : ''}`;
}

export function createOverviewSection(view: OverviewView): OutputSection {
  const { name, descriptions, fileCounts, parts, manifestEntryPoints, mainFunctions, commands } = view;
  const mainLocations = mainFunctions.map(
    ({ path, declaration }) => `${path}:${declaration.line} ${declaration.qualifiedName}`,
  );
  const commandLines = commands.map(([buildFile, list]) => `${buildFile}: ${list.join('; ')}`);
  const formatLines = (hasDetails: boolean) => [
    ...descriptions.map((text) => truncateText(text, hasDetails ? 500 : 160)),
    '',
    ...(parts.length > 0 ? ['Source, largest first:'] : []),
    ...parts.map((part) => formatPart(part, hasDetails)),
    ...formatListLine(
      'Other directories',
      view.supportDirectories.map(([path, count]) => `${path} (${formatCount(count, 'file')})`),
      10,
    ),
    '',
    ...formatListLine('Entry points', [...mainLocations, ...manifestEntryPoints], 10),
    ...formatListLine('Dependencies', view.dependencies, 12),
    ...formatListLine('Guides', view.guidePaths, 6),
    ...(commandLines.length > 0
      ? ['Build and test, from the build files (not run):', ...commandLines]
      : ['No build file found.']),
  ];
  const languages = formatList(
    fileCounts.map(([extension, count]) => `${count} ${extension}`),
    4,
  );
  const noun = fileCounts.length === 1 && fileCounts[0]?.[1] === 1 ? 'source file' : 'source files';
  const size = formatSize(parts.reduce((sum, { bytes }) => sum + bytes, 0));
  return createLeveledSection(
    [true, false],
    formatLines,
    `Overview of ${name}: ${languages ? `${languages} ${noun}, ${size}` : 'no source files'}.`,
  );
}
