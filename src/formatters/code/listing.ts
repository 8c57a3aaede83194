import type { GroupTarget } from '../../code/index.ts';
import { formatCount } from '../../text/index.ts';
import { createListSection, type OutputSection } from './sections.ts';

/** Lists the file names of each directory. For a directory deeper than `depth`, only the file count is shown. */
function formatDirectoryRows(paths: readonly string[], depth: number): string[] {
  const directories = new Map<string, { names: string[]; subdirectoryCounts: Map<string, number> }>();
  for (const path of paths) {
    const parts = path.split('/');
    const level = Math.min(depth, parts.length - 1);
    const directory = parts.slice(0, level).join('/');
    const entry = directories.get(directory) ?? {
      names: [] as string[],
      subdirectoryCounts: new Map<string, number>(),
    };
    directories.set(directory, entry);
    const name = parts[level] ?? '';
    if (level === parts.length - 1) entry.names.push(name);
    else entry.subdirectoryCounts.set(name, (entry.subdirectoryCounts.get(name) ?? 0) + 1);
  }
  const NAMES_PER_LINE = 30;
  return [...directories].flatMap(([directory, { names, subdirectoryCounts }]) => {
    const items = [
      ...[...subdirectoryCounts].map(([name, fileCount]) => `${name}/(${fileCount})`),
      ...names.map((name) => (name.includes(' ') ? `"${name}"` : name)),
    ];
    const lines: string[] = [];
    for (let index = 0; index < items.length; index += NAMES_PER_LINE)
      lines.push(`${directory || '.'}/: ${items.slice(index, index + NAMES_PER_LINE).join(' ')}`);
    return lines;
  });
}

/** Lists `paths` to the greatest depth that fits. Up to 20 are shown as full paths, usable in the next call. */
export function createListingSection({ label, paths, isTruncated }: GroupTarget): OutputSection {
  const heading = `${label}: ${isTruncated ? 'the first ' : ''}${formatCount(paths.length, 'file')}`;
  if (paths.length <= 20) return createListSection(paths, heading);
  const [firstSegments = [], lastSegments = []] = [paths[0]?.split('/'), paths.at(-1)?.split('/')];
  const minDepth = Math.max(
    0,
    firstSegments.findIndex((part, index) => part !== lastSegments[index]),
  );
  const createSectionAtDepth = (depth: number): OutputSection => ({
    ...createListSection(formatDirectoryRows(paths, depth), heading, 'inspect a directory or a narrower glob'),
    getFallback: async () => (depth > minDepth ? createSectionAtDepth(depth - 1) : undefined),
  });
  return createSectionAtDepth(minDepth + 5);
}
