import { distance } from 'fastest-levenshtein';

export function formatCount(count: number, noun: string, plural = `${noun}s`): string {
  return `${count} ${count === 1 ? noun : plural}`;
}

export function truncateText(text: string, maxLength: number): string {
  return text.length <= maxLength ? text : `${text.slice(0, maxLength - 1).replace(/[\ud800-\udbff]$/, '')}…`;
}

/** Joins the first `maxItems` items and counts the others: `a, b, c (+4 more)`. */
export function formatList(items: readonly string[], maxItems: number): string {
  return items.slice(0, maxItems).join(', ') + (items.length > maxItems ? ` (+${items.length - maxItems} more)` : '');
}

const normalizeName = (name: string) => name.toLowerCase().replace(/[-_]/g, '');

/** Returns the candidate that `input` is a likely typo of, or undefined. */
export function findClosestName(input: string, candidates: Iterable<string>): string | undefined {
  let closest: string | undefined;
  let maxDistance = input.length < 7 ? 1 : 2;
  for (const name of candidates) {
    const [a, b] = [normalizeName(input), normalizeName(name)];
    const isTransposition = a.length === b.length && [...a].sort().join() === [...b].sort().join();
    const editDistance = distance(a, b) - (isTransposition && a !== b ? 1 : 0);
    if (editDistance <= maxDistance) [closest, maxDistance] = [name, editDistance - 1];
  }
  return closest;
}
