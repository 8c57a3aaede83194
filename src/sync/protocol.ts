// The messages between a client and a hub. The Cloudflare Worker also imports this file, so it uses no Node API.
import * as z from 'zod';
import { SYNC_LIMITS } from './limits.ts';

export const HUB_ROLES = ['reader', 'writer', 'admin'] as const;
export type HubRole = (typeof HUB_ROLES)[number];

export const projectIdSchema = z
  .string()
  .regex(/^\w[\w.-]{0,63}$/, 'must be at most 64 letters, digits, dots and dashes');
/**
 * A personal space is the project `~<space>` and its sub-projects `~<space>.<base>`. No such id is a valid
 * `projectIdSchema`, so neither an admin nor an operator can issue a token for one.
 */
export const personalProjectIdSchema = z.string().regex(/^~[0-9a-f]{24}(\.[0-9a-f]{16})?$/);
export const personalSpaceRequestSchema = z.object({ token: z.string().regex(/^[0-9a-f]{64}$/) });
/** Returns the id of the space that a token opens. `tokenDigest` is the SHA-256 of `space <token>`. */
export const toPersonalSpaceId = (tokenDigest: string) => `~${tokenDigest.slice(0, 24)}`;
export const userNameSchema = z
  .string()
  .regex(/^[\p{L}\p{N}][\p{L}\p{N} ._@+-]{0,63}$/u, 'must be at most 64 letters, digits, spaces and ._@+-');
export const blobHashSchema = z.string().regex(/^[0-9a-f]{64}$/);
export const getUtf8ByteLength = (text: string) => new TextEncoder().encode(text).length;

const keySchema = z.string().regex(/^[a-z]{1,12}\/\P{Cc}{1,300}$/u);
const sequenceSchema = z
  .int()
  .min(0)
  .max(2 ** 31 - 1);
/** `forgotten` is a terminal state: the key never accepts another value. */
const stateSchema = z.enum(['live', 'removed', 'forgotten']);
// PostgreSQL text cannot contain NUL or a lone surrogate.
const bodySchema = z
  .string()
  .refine((text) => !text.includes('\0') && text.isWellFormed(), 'contains NUL or a lone surrogate');

/** Identifies one committed push in a hub's history. Absent in the messages of a hub or client that predates it. */
const revisionSchema = z.string().regex(/^\d{1,9}\.[0-9a-f]{1,16}$/);

/** The fields that the hub stores with an item and does not interpret. */
const itemMetadata = {
  /** The item's version vector, which orders two versions after a restore. See version-vector.ts. */
  vector: z
    .string()
    .regex(/^[\w: ]{1,4000}$/)
    .optional(),
  /** Set on the removal of a memory that became sensitive: other members erase their copies. */
  withdrawn: z.boolean().optional(),
};

const itemChangeSchema = z
  .object({
    key: keySchema,
    /** The `seq` of the version that this replaces; 0 for a new key. */
    parent: sequenceSchema,
    state: stateSchema,
    body: bodySchema.nullable(),
    /** The hash of this version's artifact file. The hub deletes the key's other blobs. */
    blob: blobHashSchema.optional(),
    ...itemMetadata,
  })
  .refine((entry) => (entry.state === 'live') === (entry.body !== null), 'only a live item has a body');
export type ItemChange = z.output<typeof itemChangeSchema>;

export const pushRequestSchema = z.object({
  /** The idempotency key. A push commits atomically and at most once; a repeated id returns the original result. */
  id: z.string().regex(/^[\w-]{8,64}$/),
  changes: z
    .array(itemChangeSchema)
    .max(SYNC_LIMITS.pageItems)
    .refine(
      (changes) => new Set(changes.map((entry) => entry.key)).size === changes.length,
      'contains a duplicate key',
    ),
  /** True if the push overwrites forgotten text. The hub then compacts its database. */
  erases: z.boolean().optional(),
  /** The latest revision that the client has seen. The hub rejects the push if its history lacks it. */
  revision: revisionSchema.optional(),
});
export type PushRequest = z.output<typeof pushRequestSchema>;

/** The changes received `count` consecutive sequence numbers, in order, ending at `seq`. */
export const pushResultSchema = z.object({
  seq: sequenceSchema,
  count: sequenceSchema,
  revision: revisionSchema.optional(),
});
export type PushResult = z.output<typeof pushResultSchema>;

export const syncItemSchema = z.object({
  key: keySchema,
  seq: sequenceSchema,
  state: stateSchema,
  body: bodySchema.nullable(),
  author: userNameSchema,
  ...itemMetadata,
});
export type SyncItem = z.output<typeof syncItemSchema>;

export const pullRequestSchema = z.object({
  after: z.coerce.number().pipe(sequenceSchema).default(0),
  limit: z.coerce.number().int().min(1).max(SYNC_LIMITS.pageItems).default(SYNC_LIMITS.pageItems),
  revision: revisionSchema.optional(),
});
export type PullRequest = z.output<typeof pullRequestSchema>;

/** `<token id>.<secret>`. A hub reveals the secret only when it revokes the token, so no member can forge a revocation. */
const revocationSchema = z.string().regex(/^\w{1,40}\.[0-9a-f]{32}$/);
export const revocationRequestSchema = z.object({ revocations: z.array(revocationSchema).max(SYNC_LIMITS.pageItems) });

export const pullPageSchema = z.object({
  /** Identifies the hub's database. When it changes, the client resets its replica. */
  epoch: z.string().max(64),
  head: sequenceSchema,
  /** The revision of `head`. */
  revision: revisionSchema.optional(),
  /** True if the history lacks the request's `revision`: the database was restored from a backup. */
  restored: z.boolean().optional(),
  user: userNameSchema,
  role: z.enum(HUB_ROLES),
  items: z.array(syncItemSchema).max(SYNC_LIMITS.pageItems),
  cursor: sequenceSchema,
  more: z.boolean(),
  revocations: z.array(revocationSchema).optional(),
  /** The ids of the tokens that are not revoked. */
  activeTokens: z.array(z.string()).optional(),
});
export type PullPage = z.output<typeof pullPageSchema>;

export const tokenRequestSchema = z.object({ user: userNameSchema, role: z.enum(HUB_ROLES) });
export const issuedTokenSchema = z.object({ id: z.string(), token: z.string() });
export const tokenListSchema = z.array(
  tokenRequestSchema.extend({ id: z.string(), created: z.string(), revoked: z.string().nullable() }),
);
export type HubTokenInfo = z.output<typeof tokenListSchema>[number];
export const auditListSchema = z.array(
  z.object({ at: z.string(), user: z.string(), event: z.string(), detail: z.string() }),
);
export type HubAuditEntry = z.output<typeof auditListSchema>[number];
export const errorResponseSchema = z.object({
  error: z.object({ code: z.string().regex(/^\w{1,40}$/), message: z.string() }),
});

/** Returns whether only the original author may replace the item at `key`. */
export const isAuthorOwnedKey = (key: string) => /^(key|receipt)\//.test(key);
