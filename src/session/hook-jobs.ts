// The work that a hook delegates to another process when its cache is out of date.
import { listScopedRules } from '../map/index.ts';
import {
  type ChatFacts,
  type FactQuery,
  loadChatFacts,
  type MemoryPolicy,
  openMemoryService,
} from '../memory/index.ts';
import { ignoreErrorsAsync } from '../platform/index.ts';
import type { OperationContext } from '../workspace/index.ts';
import { getTextDeliveryKey } from './delivered-context.ts';
import { getRulesFingerprint, matchRules, writeRuleScopes } from './rule-scopes.ts';

interface AnchoredRule {
  readonly line: string;
  readonly deliveryKey: string;
}

/** The input and result of each job, by name. */
export interface HookJobs {
  /** The result is null if the manifest is invalid. */
  policy: { input: null; result: MemoryPolicy | null };
  facts: { input: FactQuery; result: ChatFacts };
  /** The input is a list of paths, relative to the base. */
  rules: { input: readonly string[]; result: readonly AnchoredRule[] };
}

export type HookJob = { [Name in keyof HookJobs]: { name: Name; input: HookJobs[Name]['input'] } }[keyof HookJobs];

async function findAnchoredRules(context: OperationContext, paths: readonly string[]): Promise<AnchoredRule[]> {
  const fingerprint = getRulesFingerprint(context.base);
  const rules = (await listScopedRules(context)).map((rule) => ({
    ...rule,
    deliveryKey: getTextDeliveryKey(rule.line),
  }));
  writeRuleScopes(context.base, fingerprint, rules);
  return matchRules(rules, paths).map(({ line, deliveryKey }) => ({ line, deliveryKey }));
}

async function loadPolicy(context: OperationContext): Promise<MemoryPolicy | null> {
  const memoryService = await ignoreErrorsAsync(() => openMemoryService(context));
  // This caches the policy for the next hook.
  if (memoryService) await loadChatFacts(context, { kind: 'pinned', maxCharacters: 0 });
  return memoryService?.policy ?? null;
}

export function runHookJob(context: OperationContext, job: HookJob): Promise<HookJobs[keyof HookJobs]['result']> {
  if (job.name === 'policy') return loadPolicy(context);
  return job.name === 'facts' ? loadChatFacts(context, job.input) : findAnchoredRules(context, job.input);
}
