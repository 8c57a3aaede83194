import { CtxosError } from '../platform/index.ts';
import { listTrackedStoreFiles, type OperationContext } from '../workspace/index.ts';
import type { ManifestSetting } from './manifest.ts';
import { applyManifestSettings } from './manifest-settings.ts';
import type { MemoryScope, MemoryStatus, Ownership } from './memory.ts';
import { type Grant, getTypeRule, type MemoryPolicy, type TypeRule } from './policy.ts';
import { openMemoryService } from './service.ts';

/** The state of a store after its policy was changed. */
export interface PolicyChangeEffects {
  readonly pendingCount: number;
  readonly expiredCount: number;
  /** The ownership is `personal`, but git tracks files of the store. */
  readonly isStillTracked: boolean;
}

export interface PolicyReport {
  /** Its `types` are the effective rules, with the overrides of the ownership applied. */
  readonly policy: MemoryPolicy;
  /** The manifest is missing or empty, so `policy` is the last known one. */
  readonly isLastKnown?: boolean;
  readonly effects?: PolicyChangeEffects;
}

function withEffectiveTypeRules(policy: MemoryPolicy): MemoryPolicy {
  return {
    ...policy,
    types: Object.fromEntries(Object.keys(policy.types).map((type) => [type, getTypeRule(policy, type)])),
  };
}

async function loadPolicy(context: OperationContext, scope: MemoryScope): Promise<MemoryPolicy> {
  return (await openMemoryService(context)).getStore(scope).policy;
}

export async function getPolicyReport(context: OperationContext, scope: MemoryScope): Promise<PolicyReport> {
  const { policy, isPolicyLastKnown } = (await openMemoryService(context)).getStore(scope);
  return { policy: withEffectiveTypeRules(policy), isLastKnown: isPolicyLastKnown };
}

async function updatePolicy(
  context: OperationContext,
  scope: MemoryScope,
  settings: readonly ManifestSetting[],
): Promise<PolicyReport> {
  const memoryService = await applyManifestSettings(context, settings, scope);
  const { policy } = memoryService.getStore(scope);
  const memories = memoryService.list({ scope });
  const countByStatus = (status: MemoryStatus) => memories.filter((memory) => memory.status === status).length;
  const isStillTracked =
    scope === 'base' && policy.ownership === 'personal' && (await listTrackedStoreFiles(context.base)).size > 0;
  return {
    policy: withEffectiveTypeRules(policy),
    effects: { pendingCount: countByStatus('pending'), expiredCount: countByStatus('expired'), isStillTracked },
  };
}

export interface PolicyRulesRequest {
  readonly scope: MemoryScope;
  readonly ownership?: Ownership | undefined;
  readonly mesh?: boolean | undefined;
  /** The type that `retention`, `review` and `weight` apply to. An unknown type is declared. */
  readonly type?: string | undefined;
  /** In days. */
  readonly retention?: number | 'forever' | undefined;
  readonly review?: TypeRule['review'] | undefined;
  readonly weight?: number | undefined;
}

export async function setPolicyRules(
  context: OperationContext,
  { scope, ownership, mesh, type, retention, review, weight }: PolicyRulesRequest,
): Promise<PolicyReport> {
  const rules = Object.entries({ retention_days: retention, review, weight }).filter(
    ([, value]) => value !== undefined,
  );
  if (rules.length > 0 && !type)
    throw new CtxosError('bad_input', '--retention, --review and --weight require --type.');
  if (!ownership && !type && mesh === undefined)
    throw new CtxosError('bad_input', 'Pass --ownership, --mesh or --type.');
  if (ownership && scope === 'personal')
    throw new CtxosError('bad_input', '--ownership cannot be combined with --scope personal.');
  const typeName = type?.trim().toLowerCase() ?? '';
  const isNewType = type && !Object.hasOwn((await loadPolicy(context, scope)).types, typeName);
  return updatePolicy(context, scope, [
    [['ownership'], ownership],
    [['mesh'], mesh],
    [['memory_types', typeName, 'review'], isNewType ? 'later' : undefined],
    ...rules.map(([key, value]): ManifestSetting => [['memory_types', typeName, key], value]),
  ]);
}

export interface AccessRuleRequest {
  readonly scope: MemoryScope;
  /** A client name, in which `*` matches any characters. */
  readonly client: string;
  readonly read?: Grant | undefined;
  readonly write?: Grant | undefined;
  readonly remove?: boolean | undefined;
}

/** Adds, updates or removes the access rule for `client`. */
export async function setAccessRule(
  context: OperationContext,
  { scope, client, read, write, remove }: AccessRuleRequest,
): Promise<PolicyReport> {
  if (!remove === (read === undefined && write === undefined)) {
    throw new CtxosError('bad_input', 'Pass either --remove, or at least one of --read and --write.');
  }
  const rules = (await loadPolicy(context, scope)).access;
  const index = rules.findIndex((rule) => rule.client.toLowerCase() === client.toLowerCase());
  if (remove && index < 0)
    throw new CtxosError('not_found', `There is no access rule for ${client}. policy show lists the rules.`);
  if (remove) return updatePolicy(context, scope, [[['access', index], null]]);
  if (index >= 0) {
    return updatePolicy(context, scope, [
      [['access', index, 'read'], read],
      [['access', index, 'write'], write],
    ]);
  }
  // The first matching rule applies, so a new rule is inserted before any wildcard rule that would shadow it.
  const insertionIndex = client === '*' ? rules.length : 0;
  return updatePolicy(context, scope, [
    [['access'], rules.toSpliced(insertionIndex, 0, { client, read: read ?? true, write: write ?? true })],
  ]);
}
