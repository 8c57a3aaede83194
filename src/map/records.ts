import * as z from 'zod';

export const LINK_TYPES = [
  'calls',
  'imports',
  'depends-on',
  'implements',
  'tests',
  'reads',
  'writes',
  'emits',
] as const;
const TASK_STATUSES = ['todo', 'doing', 'done', 'dropped'] as const;
export const HEX_COLOR_PATTERN = /^#[0-9a-fA-F]{6}$/;
export const MAX_BLOCK_ANCHORS = 200;

export const RECORD_KINDS = ['block', 'chain', 'link', 'plan', 'phase', 'task', 'checkpoint'] as const;
export type RecordKind = (typeof RECORD_KINDS)[number];

function createRecordSchemas() {
  const idSchema = z.string().regex(/^[\w-]{1,40}$/);
  const idListSchema = z.array(idSchema).default([]);
  const orderSchema = z.number().default(0);

  const commonFields = {
    id: idSchema,
    /** The number of manual edits of each field. In a merge, the value with the higher count wins. */
    edits: z.record(z.string(), z.number()).optional(),
    /** Created by `map.derive`, which can overwrite any field that is not in `edits`. */
    derived: z.literal(true).optional(),
  };

  const anchorSchema = z.object({
    path: z.string().min(1),
    symbol: z.string().optional(),
    /** Marks a directory anchor. Its files are not stored, so the record size is constant. */
    tree: z.literal(true).optional(),
    /** The sentinel file: a path relative to the directory, used to locate the directory after a move. */
    witness: z.string().optional(),
    /** The hash of the file, symbol or `witness` when it was anchored. Used only to locate it after a move. */
    hash: z.string().optional(),
  });

  // Loose objects preserve unknown fields, added manually or by a later release, across a write.
  const records = {
    block: z.looseObject({
      ...commonFields,
      kind: z.literal('block'),
      name: z.string(),
      summary: z.string().optional(),
      anchors: z.array(anchorSchema).min(1),
    }),
    chain: z.looseObject({
      ...commonFields,
      kind: z.literal('chain'),
      name: z.string(),
      color: z.string().regex(HEX_COLOR_PATTERN).optional(),
      blocks: idListSchema,
      order: orderSchema,
    }),
    link: z.looseObject({
      ...commonFields,
      kind: z.literal('link'),
      from: idSchema,
      to: idSchema,
      type: z.enum(LINK_TYPES),
      /** For a derived link: the number of names imported or called, summed over the source files. */
      weight: z.number().optional(),
    }),
    plan: z.looseObject({
      ...commonFields,
      kind: z.literal('plan'),
      title: z.string(),
      goal: z.string().optional(),
      doc: z.string().optional(),
      order: orderSchema,
    }),
    phase: z.looseObject({
      ...commonFields,
      kind: z.literal('phase'),
      plan: idSchema,
      title: z.string(),
      order: orderSchema,
    }),
    task: z.looseObject({
      ...commonFields,
      kind: z.literal('task'),
      plan: idSchema,
      phase: idSchema.optional(),
      title: z.string(),
      notes: z.string().optional(),
      status: z.enum(TASK_STATUSES).default('todo'),
      after: idListSchema,
      blocks: idListSchema,
      shipped: z
        .object({
          summary: z.string(),
          at: z.string(),
          receipts: z.array(z.string()),
          unverified: z.string().optional(),
        })
        .optional(),
      order: orderSchema,
    }),
    checkpoint: z.looseObject({
      ...commonFields,
      kind: z.literal('checkpoint'),
      task: idSchema,
      name: z.string().optional(),
      command: z.string().min(1),
      cwd: z.string().optional(),
      order: orderSchema,
    }),
  };

  // A tombstone replaces a removed record, so that neither a merge nor `map.derive` restores it.
  const tombstone = z.object({ id: idSchema, kind: z.enum(RECORD_KINDS), removed: z.literal(true) });
  return { records, tombstone };
}

let recordSchemas: ReturnType<typeof createRecordSchemas> | undefined;

/** Builds the schemas on first use, because most calls never parse a graph. */
export function getRecordSchemas() {
  recordSchemas ??= createRecordSchemas();
  return recordSchemas;
}

type RecordSchemas = ReturnType<typeof createRecordSchemas>;

type OmitIndexSignature<T> = { [Key in keyof T as string extends Key ? never : Key]: T[Key] };
export type RecordOfKind<K extends RecordKind> = {
  [Each in RecordKind]: OmitIndexSignature<z.output<RecordSchemas['records'][Each]>>;
}[K];
export type Block = RecordOfKind<'block'>;
export type Chain = RecordOfKind<'chain'>;
export type Link = RecordOfKind<'link'>;
export type Plan = RecordOfKind<'plan'>;
export type Phase = RecordOfKind<'phase'>;
export type Task = RecordOfKind<'task'>;
export type Checkpoint = RecordOfKind<'checkpoint'>;
export type BlockAnchor = Block['anchors'][number];
export type LiveRecord = RecordOfKind<RecordKind>;
export type GraphRecord = LiveRecord | z.output<RecordSchemas['tombstone']>;

export const ID_PREFIXES: Record<RecordKind, string> = {
  block: 'b',
  chain: 'c',
  link: 'l',
  plan: 'p',
  phase: 'ph',
  task: 't',
  checkpoint: 'k',
};

export const isLiveRecord = (record: GraphRecord): record is LiveRecord => !('removed' in record);

export function getRecordName(record: LiveRecord): string {
  if (record.kind === 'link') return record.id;
  if (record.kind === 'checkpoint') return record.name ?? record.command;
  return record.kind === 'block' || record.kind === 'chain' ? record.name : record.title;
}

export const formatBlockAnchor = ({ path, symbol, tree }: BlockAnchor) =>
  symbol ? `${path}#${symbol}` : tree ? `${path}/` : path;

/** Compares two anchor lists by target, ignoring their fingerprints. */
export const haveSameAnchorTargets = (a: readonly BlockAnchor[], b: readonly BlockAnchor[]) =>
  a.map(formatBlockAnchor).join() === b.map(formatBlockAnchor).join();

/** Compares strings by UTF-16 code unit. Unlike `localeCompare`, it is locale-independent. */
export const compareCodeUnits = (a: string, b: string) => (a < b ? -1 : a > b ? 1 : 0);
