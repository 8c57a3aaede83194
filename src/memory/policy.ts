import { type Caller, getEffectiveCaller, isPerson } from '../workspace/index.ts';
import { getLastConfirmedTime, isReviewed, type Memory, type Ownership } from './memory.ts';

export const REVIEW_RULES = ['none', 'later', 'first'] as const;

export interface TypeRule {
  /** Days from the last write or confirmation until expiry. Undefined means no expiry. */
  readonly retentionDays?: number;
  /** `none`: never queued for review; `later`: usable while pending; `first`: not retrieved until approved. */
  readonly review: (typeof REVIEW_RULES)[number];
  readonly weight: number;
}

/** What a client may read or write. An omitted list allows every value. */
export type Grant = boolean | { types?: string[]; scopes?: string[]; sensitivities?: string[] };

interface AccessRule {
  /** The name that an editor reports; `*` matches any characters. */
  readonly client: string;
  readonly read: Grant;
  readonly write: Grant;
}

export interface MemoryPolicy {
  readonly name?: string;
  readonly ownership: Ownership;
  readonly types: Readonly<Record<string, TypeRule>>;
  /** The first rule that matches a client applies. A client without a rule is unrestricted. */
  readonly access: readonly AccessRule[];
  /** Whether `recall` in the user's other bases may search this one. */
  readonly mesh: boolean;
}

export const DEFAULT_TYPE_RULES: Readonly<Record<string, TypeRule>> = {
  identity: { review: 'later', weight: 1.1 },
  preference: { review: 'later', weight: 1.2 },
  workflow: { review: 'later', weight: 1.1 },
  domain: { review: 'later', weight: 1 },
  relationship: { review: 'later', weight: 1 },
  artifact: { review: 'later', weight: 0.9 },
  execution: { review: 'none', weight: 0.8, retentionDays: 90 },
  evaluative: { review: 'later', weight: 0.9, retentionDays: 365 },
};
export const FALLBACK_TYPE_RULE: TypeRule = { review: 'later', weight: 1 };
const ENTERPRISE_RETENTION_DAYS = 365;
export const DEFAULT_POLICY: MemoryPolicy = {
  ownership: 'personal',
  types: DEFAULT_TYPE_RULES,
  access: [],
  mesh: true,
};

const DAY_MS = 86_400_000;

export function getTypeRule(policy: MemoryPolicy, type: string): TypeRule {
  const name = type.toLowerCase();
  const rule = (Object.hasOwn(policy.types, name) && policy.types[name]) || FALLBACK_TYPE_RULE;
  if (policy.ownership !== 'enterprise') return rule;
  return { ...rule, review: 'first', retentionDays: rule.retentionDays ?? ENTERPRISE_RETENTION_DAYS };
}

/** Returns the expiry time in milliseconds since the epoch, or Infinity. */
export function getExpiryTime(policy: MemoryPolicy, memory: Memory): number {
  const limits = [memory.expires, memory.terms?.retain_until].map((time) => (time ? Date.parse(time) : Infinity));
  return Math.min(
    ...limits,
    getLastConfirmedTime(memory) + (getTypeRule(policy, memory.type).retentionDays ?? Infinity) * DAY_MS,
  );
}

/** Sets an unreviewed memory to `pending` if the policy requires approval. */
export function applyReviewRule<M extends Memory>(policy: MemoryPolicy, memory: M): M {
  const requiresApproval = getTypeRule(policy, memory.type).review === 'first';
  if (memory.status === 'pending' && memory.provisional && requiresApproval)
    return { ...memory, provisional: undefined };
  if (memory.status !== 'active' || isReviewed(memory)) return memory;
  if (requiresApproval) return { ...memory, status: 'pending', provisional: undefined };
  return policy.ownership === 'team' ? { ...memory, status: 'pending', provisional: true } : memory;
}

/** Returns `stored` with its effective status, after review rules and expiry. */
export function applyPolicy<M extends Memory>(policy: MemoryPolicy, stored: M): M {
  const memory = applyReviewRule(policy, stored);
  const isLive = memory.status === 'active' || memory.status === 'pending';
  return isLive && getExpiryTime(policy, memory) <= Date.now() ? { ...memory, status: 'expired' } : memory;
}

export const isUsable = ({ status, provisional }: Memory) =>
  status === 'active' || (status === 'pending' && provisional === true);

/** Returns whether the memory may be committed or synced. A superseded one may if it was shareable while active. */
export function isShareable(policy: MemoryPolicy, memory: Memory): boolean {
  if (memory.scope === 'personal' || memory.sensitivity === 'sensitive' || memory.terms?.share === false) return false;
  if (memory.status !== 'active' && memory.status !== 'superseded') return false;
  return policy.ownership === 'personal' || isReviewed(memory);
}

export type MemoryClassification = Pick<Memory, 'type' | 'scope' | 'sensitivity'>;

/** Access rules apply to the persona, the state, the journal and documents as to a memory of this class. */
export const STORE_FILE_CLASSIFICATION: MemoryClassification = {
  type: 'domain',
  scope: 'base',
  sensitivity: 'internal',
};

export function matchesGrant(grant: Grant, { type, scope, sensitivity }: MemoryClassification): boolean {
  if (typeof grant === 'boolean') return grant;
  const allowsValue = (allowed: string[] | undefined, value: string) => allowed?.includes(value.toLowerCase()) ?? true;
  return (
    allowsValue(grant.types, type) && allowsValue(grant.scopes, scope) && allowsValue(grant.sensitivities, sensitivity)
  );
}

function matchesClientPattern(pattern: string, client: string): boolean {
  const [prefix = '', ...segments] = pattern.toLowerCase().split('*');
  const suffix = segments.pop();
  if (suffix === undefined) return client === prefix;
  let position = client.startsWith(prefix) ? prefix.length : -1;
  for (const segment of segments) {
    const matchIndex = position < 0 ? -1 : client.indexOf(segment, position);
    position = matchIndex < 0 ? -1 : matchIndex + segment.length;
  }
  return position >= 0 && client.slice(position).endsWith(suffix);
}

/** Access rules apply only to editors and their agents, since people can open the files directly. */
export function isAccessAllowed(
  policy: MemoryPolicy,
  caller: Caller,
  action: 'read' | 'write',
  memory: MemoryClassification,
): boolean {
  if (isPerson(getEffectiveCaller(caller))) return true;
  const rule = policy.access.find(({ client }) => matchesClientPattern(client, caller.client.toLowerCase()));
  return rule === undefined || matchesGrant(rule[action], memory);
}
