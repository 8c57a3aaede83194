import { CtxosError, type ErrorCode } from '../platform/index.ts';
import { type AuditActor, hasStore, recordAuditEvent, recordUsageEvent } from '../workspace/index.ts';

/** A denial by the memory policy. `MemoryService` records it in the audit log. */
export class PolicyDeniedError extends CtxosError {
  readonly ids: readonly string[];

  constructor(code: ErrorCode, message: string, ids: readonly string[] = []) {
    super(code, message);
    this.ids = ids;
  }
}

export async function recordPolicyDenial(
  actor: AuditActor & { writable: boolean },
  code: string,
  ids: readonly string[],
): Promise<void> {
  await recordAuditEvent(actor, 'refuse', ids, code);
  if (actor.writable) recordUsageEvent(actor.base, { kind: 'governance', code, ids });
}

/** Records a denial from outside the memory service, such as `people_only`, if the base has a store. */
export async function recordAccessDenial(context: AuditActor & { writable: boolean }, code: string): Promise<void> {
  if (hasStore(context.base)) await recordPolicyDenial(context, code, []);
}
