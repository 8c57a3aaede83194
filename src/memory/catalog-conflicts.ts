import type { Database } from '../platform/index.ts';
import { selectCatalogMemories } from './catalog-schema.ts';
import { scoreConflict } from './conflicts.ts';
import type { StoredMemory } from './memory.ts';
import { isUsable } from './policy.ts';
import { extractTopicTerms } from './similarity.ts';

const RARE_TERM_LIMIT = 60;
const MAX_SHORT_TEXT_TERMS = 8;
/** The terms that this process has found in at least `RARE_TERM_LIMIT` memories. */
const commonTermsByDatabase = new WeakMap<Database, Set<string>>();
/** After a larger batch, such as a clone, the remaining memories are checked when they are first shown. */
const MAX_EAGER_CONFLICT_CHECKS = 250;

/** The part of the catalog that finds similar memories, and stores the pairs that may contradict each other. */
export class CatalogConflicts {
  private readonly database: Database;

  constructor(database: Database) {
    this.database = database;
  }

  /** Stores the conflicts between `memory` and `candidates`. */
  addConflicts(memory: StoredMemory, candidates: readonly StoredMemory[]): void {
    for (const { id } of candidates.filter((other) => isUsable(other) && scoreConflict(memory, other) > 0))
      this.database.run('INSERT OR IGNORE INTO conflicts VALUES (?, ?), (?, ?)', memory.id, id, id, memory.id);
  }

  /** Stores all conflicts of `memory`, and removes it from the queue. `candidates` is the result of `findSimilar`. */
  indexConflicts(memory: StoredMemory, candidates = this.findSimilar(memory.text)): void {
    this.database.transaction(() => {
      this.addConflicts(memory, candidates);
      this.database.run('DELETE FROM conflict_queue WHERE seq = (SELECT seq FROM objects WHERE id = ?)', memory.id);
    });
  }

  /** Returns whether the conflicts of the memory `id` have not been searched for. */
  isQueuedForConflicts(id: string): boolean {
    return this.database.get('SELECT 1 FROM objects JOIN conflict_queue USING (seq) WHERE id = ?', id) !== undefined;
  }

  /** Checks the memories that were added since the previous call, so that the older side of a conflict is found too. */
  indexRecentConflicts(): void {
    const recent = 'SELECT seq FROM conflict_queue WHERE seq > (SELECT conflict_seq FROM clock) ORDER BY seq DESC';
    if (!this.database.get(recent)) return;
    this.database.transaction(() => {
      for (const memory of selectCatalogMemories(
        this.database,
        `WHERE seq IN (${recent} LIMIT ${MAX_EAGER_CONFLICT_CHECKS})`,
      ))
        this.indexConflicts(memory);
      this.database.run('UPDATE clock SET conflict_seq = seq');
    });
  }

  /** Lists the memories that may contradict the memory `id`, newest first, whatever their current status. */
  findConflicts(id: string): StoredMemory[] {
    return selectCatalogMemories(
      this.database,
      'WHERE id IN (SELECT other FROM conflicts WHERE id = ?) ORDER BY updated DESC',
      id,
    );
  }

  listConflictingIds(): string[] {
    return this.database.all<{ id: string }>('SELECT DISTINCT id FROM conflicts').map(({ id }) => id);
  }

  /** Finds memories that share a rare term, or all common terms, with `text`. The cost is independent of the store's size. */
  findSimilar(text: string): StoredMemory[] {
    // Aggregated into one JSON row, since allocating an object per row costs more than the query.
    const sql = `SELECT json_group_array(rowid) AS seqs FROM
      (SELECT rowid FROM topics WHERE topics MATCH ? ORDER BY rowid DESC LIMIT ${RARE_TERM_LIMIT})`;
    const findMatchingSeqs = (query: string): number[] =>
      JSON.parse(this.database.get<{ seqs: string }>(sql, query)?.seqs ?? '[]');
    const scoresBySeq = new Map<number, number>();
    const addScore = (seqs: number[], weight: number) => {
      for (const seq of seqs) scoresBySeq.set(seq, (scoresBySeq.get(seq) ?? 0) + weight);
    };
    const commonTerms: string[] = [];
    const knownCommonTerms = commonTermsByDatabase.getOrInsert(this.database, new Set());
    const terms = extractTopicTerms(text).slice(0, 24);
    for (const term of terms) {
      // In a long text, one common term is weak evidence, and not worth a query of its own.
      const rows =
        terms.length > MAX_SHORT_TEXT_TERMS && knownCommonTerms.has(term) ? undefined : findMatchingSeqs(`"${term}"`);
      if (rows?.length === RARE_TERM_LIMIT) knownCommonTerms.add(term);
      if (!rows || rows.length === RARE_TERM_LIMIT) commonTerms.push(`"${term}"`);
      addScore(rows ?? [], 1);
    }
    if (commonTerms.length > 0) addScore(findMatchingSeqs(commonTerms.join(' ')), commonTerms.length);
    const topEntries = [...scoresBySeq].sort((a, b) => b[1] - a[1]).slice(0, 12);
    return selectCatalogMemories(
      this.database,
      'WHERE seq IN (SELECT value FROM json_each(?))',
      JSON.stringify(topEntries.map(([seq]) => seq)),
    );
  }
}
