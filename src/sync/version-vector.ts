// Version vectors order two versions of an item when the hub's sequence numbers cannot, after a restore from backup.
// The serialized form is `id:counter id:counter`, with one entry for each replica that wrote the item, in base 36.

const MAX_VECTOR_ENTRIES = 150;

export type VectorOrder = 'equal' | 'older' | 'newer' | 'concurrent';

const parseVector = (vector: string) =>
  vector
    .split(' ')
    .filter(Boolean)
    .map((entry): [string, number] => {
      const [id = '', counter = ''] = entry.split(':');
      return [id, Number.parseInt(counter, 36) || 0];
    });

export const createVector = (id: string, counter: number) => `${id.slice(0, 8)}:${counter.toString(36)}`;

/** Returns the entry-wise maximum. Beyond `MAX_VECTOR_ENTRIES`, the entries with the lowest counters are dropped. */
export function joinVectors(left: string, right: string): string {
  const counters = new Map([...parseVector(left), ...parseVector(right)].sort(([, a], [, b]) => a - b));
  return [...counters]
    .sort(([, a], [, b]) => b - a)
    .slice(0, MAX_VECTOR_ENTRIES)
    .map(([id, counter]) => createVector(id, counter))
    .join(' ');
}

function isDominated(vector: string, other: string): boolean {
  const otherCounters = new Map(parseVector(other));
  return parseVector(vector).every(([id, counter]) => counter <= (otherCounters.get(id) ?? 0));
}

/** Returns the order of `vector` relative to `other`. */
export function compareVectors(vector: string, other: string): VectorOrder {
  if (isDominated(vector, other)) return isDominated(other, vector) ? 'equal' : 'older';
  return isDominated(other, vector) ? 'newer' : 'concurrent';
}
