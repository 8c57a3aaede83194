import {
  type Compilable,
  type CompiledQuery,
  type DialectAdapter,
  DummyDriver,
  Kysely,
  type QueryCompiler,
  SqliteIntrospector,
} from 'kysely';
import type { HubRole, SyncItem } from '../src/sync/protocol.ts';

interface HubTables {
  projects: { id: string; epoch: string; head: number };
  tokens: {
    hash: string;
    id: string;
    project: string;
    person: string;
    role: HubRole;
    created: string;
    revoked: string | null;
    sponsor: string | null;
    minute: number;
    requests: number;
  };
  items: Omit<SyncItem, 'vector' | 'withdrawn'> & {
    project: string;
    parent: number;
    size: number;
    vector: string | null;
    withdrawn: number;
  };
  blobs: { project: string; key: string; hash: string; part: number; base64: string };
  audit: Record<'project' | 'id' | 'at' | 'person' | 'event' | 'detail', string> & { seq: number; count: number };
}

/** The hub's database interface. It has only batches, because D1 has no interactive transactions. */
export interface DatabaseEngine {
  readonly adapter: DialectAdapter;
  readonly compiler: QueryCompiler;
  /** Runs `statements` in one transaction and returns the rows of the last one. */
  batch(statements: readonly CompiledQuery[]): Promise<unknown[]>;
  /** Returns whether `error`, thrown by `batch`, is a NOT NULL or primary key violation. */
  isConstraintViolation(error: unknown): boolean;
  /** Reclaims free pages, which can still contain overwritten text. */
  compact?(): Promise<void>;
}

/** A set of revocation proofs that survives a restore of the database. */
export interface RevocationLog {
  has(proof: string): boolean;
  add(proof: string): void;
}

export class HubStorage {
  /** A query builder with no driver. Execute its statements with `run`. */
  readonly sql: Kysely<HubTables>;
  readonly engine: DatabaseEngine;
  /** Undefined on a Worker, which has no storage but its database. */
  readonly revocationLog: RevocationLog | undefined;

  constructor(engine: DatabaseEngine, revocationLog?: RevocationLog) {
    this.engine = engine;
    this.revocationLog = revocationLog;
    this.sql = new Kysely({
      dialect: {
        createAdapter: () => engine.adapter,
        createQueryCompiler: () => engine.compiler,
        createDriver: () => new DummyDriver(),
        createIntrospector: (database) => new SqliteIntrospector(database),
      },
    });
  }

  run<Row>(...statements: [...Compilable[], Compilable<Row>]): Promise<Row[]> {
    return this.engine.batch(statements.map((statement) => statement.compile())) as Promise<Row[]>;
  }
}
