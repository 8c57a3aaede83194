/** Acc@1: the top file is in `gold`. Acc@5: the top five contain all of `gold`, or five of it. */
export function computeAccuracy(rankedPaths: readonly string[], gold: readonly string[]) {
  const topFiveHits = rankedPaths.slice(0, 5).filter((path) => gold.includes(path)).length;
  return { 'Acc@1': gold.includes(rankedPaths[0] ?? ''), 'Acc@5': topFiveHits >= Math.min(gold.length, 5) };
}

/** The mean of each metric, by group. Boolean metrics are reported as percentages. */
export class Scoreboard {
  private readonly groups = new Map<string, Record<string, number | boolean>[]>();

  record(group: string, metrics: Record<string, number | boolean>): void {
    this.groups.set(group, [...(this.groups.get(group) ?? []), metrics]);
  }

  toString(): string {
    const lines = [...this.groups].map(([group, rows]) => {
      const means = Object.keys(rows[0] ?? {}).map((name) => {
        const sum = rows.reduce((total, { [name]: value = 0 }) => total + (value === true ? 100 : Number(value)), 0);
        return `${name} ${(sum / rows.length).toFixed(1)}`;
      });
      return `${group.padEnd(28)} n=${String(rows.length).padEnd(4)} ${means.join('  ')}`;
    });
    return lines.sort().join('\n');
  }
}
