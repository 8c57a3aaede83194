import type { Anchor } from '../anchors/index.ts';
import { computeSha256, generateId } from '../platform/index.ts';

export const MEMORY_TYPES = [
  'identity',
  'preference',
  'workflow',
  'domain',
  'relationship',
  'artifact',
  'execution',
  'evaluative',
] as const;
export const MEMORY_SCOPES = ['base', 'personal'] as const;
export const SENSITIVITIES = ['public', 'internal', 'sensitive'] as const;
export const MEMORY_STATUSES = ['active', 'pending', 'superseded', 'rejected', 'deleted', 'expired'] as const;
export const OWNERSHIPS = ['personal', 'team', 'enterprise'] as const;

export type MemoryScope = (typeof MEMORY_SCOPES)[number];
export type Sensitivity = (typeof SENSITIVITIES)[number];
/** `expired` is never stored: it is derived from the policy and the current time. */
export type MemoryStatus = (typeof MEMORY_STATUSES)[number];
export type Ownership = (typeof OWNERSHIPS)[number];

export const MAX_MEMORY_TEXT_LENGTH = 100_000;
export const MEMORY_ID_PATTERN = /^m_[0-9a-z]{4,32}$/;

/** `by` is an actor of the Open Knowledge Format: `human:<id>`, `process:<id>` or `<tool>/<version>`. */
export interface Attestation {
  readonly by: string;
  readonly at: string;
}

export interface SourceReference {
  readonly resource: string;
  readonly [key: string]: unknown;
}

/** The usage restrictions set by the sender of a bundle. */
export interface UsageTerms {
  readonly update?: boolean;
  readonly share?: boolean;
  readonly retain_until?: string;
  readonly from?: string;
}

export interface ArtifactBlob {
  readonly name: string;
  readonly sha256: string;
  readonly size: number;
  /** The ids of the memories that the artifact supports. */
  readonly memories?: readonly string[];
}

export interface Memory {
  readonly id: string;
  readonly type: string;
  readonly text: string;
  readonly title?: string;
  readonly scope: MemoryScope;
  readonly status: MemoryStatus;
  readonly sensitivity: Sensitivity;
  readonly confidence: number;
  /** Shown first in every brief, and to subagents. */
  readonly pinned?: boolean;
  /** `personal`, `team` or `enterprise`. If empty, it is set to the store's ownership on save. */
  readonly owner: string;
  readonly author: string;
  readonly created: string;
  /** When the text last changed. */
  readonly updated: string;
  readonly expires?: string;
  readonly staleAfter?: string;
  readonly sources: readonly SourceReference[];
  readonly verified: readonly Attestation[];
  readonly tags: readonly string[];
  readonly anchors: readonly Anchor[];
  readonly supersedes: readonly string[];
  readonly supersededBy?: string;
  /** Pending, but usable on this machine until it is reviewed. */
  readonly provisional?: boolean;
  /** The status that restoring a deleted memory sets. */
  readonly statusBefore?: MemoryStatus;
  readonly terms?: UsageTerms;
  /** Set if the memory is the record of an artifact. */
  readonly file?: ArtifactBlob;
  /** Unrecognized front matter keys. */
  readonly extra: Readonly<Record<string, unknown>>;
}

export interface StoredMemory extends Memory {
  /** Relative to its store. */
  readonly path: string;
  /** True if the file came through git or has unknown provenance, so its text is untrusted. */
  readonly fromRepository: boolean;
}

export const DEFAULT_CONFIDENCE = 0.8;

export function createMemory(fields: Pick<Memory, 'text' | 'type'> & Partial<Memory>): Memory {
  const created = fields.created ?? fields.updated ?? new Date().toISOString();
  const definedFields = Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined));
  return {
    id: generateId('m'),
    type: fields.type,
    text: fields.text,
    scope: 'base',
    status: 'active',
    sensitivity: 'internal',
    confidence: DEFAULT_CONFIDENCE,
    owner: '',
    author: 'process:ctxos',
    created,
    updated: created,
    sources: [],
    verified: [],
    tags: [],
    anchors: [],
    supersedes: [],
    extra: {},
    ...definedFields,
  };
}

export const isHumanActor = (actor: string) => actor.startsWith('human:');

/** Returns whether a person wrote or approved the current text. */
export function isReviewed({ author, verified, updated }: Memory): boolean {
  return (
    isHumanActor(author) || verified.some(({ by, at }) => isHumanActor(by) && Date.parse(at) >= Date.parse(updated))
  );
}

/** Returns the time of the last write or confirmation, in milliseconds since the epoch. */
export function getLastConfirmedTime({ updated, verified }: Memory): number {
  return verified.reduce((latest, { at }) => Math.max(latest, Date.parse(at) || 0), Date.parse(updated));
}

/**
 * Hashes `text` for duplicate detection, ignoring spacing, a final period and a sentence-initial capital.
 * Case is otherwise significant, since `-v` is not `-V`.
 */
export function hashNormalizedText(text: string): string {
  const normalized = text
    .normalize('NFC')
    .trim()
    .replace(/\s+/g, ' ')
    .replace(/(?<=[\p{L}\p{N}`'")])[.。]$/u, '');
  return computeSha256(normalized.replace(/^\p{Lu}(?=\p{Ll}*(?:[ ,:']|$))/u, (capital) => capital.toLowerCase())).slice(
    0,
    24,
  );
}
