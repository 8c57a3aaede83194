import type { Caller } from './caller.ts';

/**
 * Returns the caller as the memory policy, attestations and the audit log see it. A `system` caller, such as sync, acts
 * for the user and counts as `cli`: if access rules applied to it, a memory that it cannot read would look deleted.
 */
export function getEffectiveCaller(caller: Caller): Caller {
  return caller.via === 'system' ? { ...caller, via: 'cli' } : caller;
}
