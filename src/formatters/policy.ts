import { formatPolicyLines, type PolicyChangeEffects, type PolicyReport } from '../memory/index.ts';
import { formatCount } from '../text/index.ts';

function formatEffects({ pendingCount, expiredCount, isStillTracked }: PolicyChangeEffects): string[] {
  return [
    pendingCount > 0 && `${formatCount(pendingCount, 'memory is', 'memories are')} pending: ctxos memory review`,
    expiredCount > 0 &&
      `${formatCount(expiredCount, 'memory has', 'memories have')} expired: ctxos memory list --status expired`,
    isStillTracked && 'git still tracks files of the store. To untrack them: git rm -r --cached .agent-context',
  ].filter((line) => line !== false);
}

const LAST_KNOWN_NOTICE =
  'context_manifest.yaml is missing or empty, so the last known policy applies. `ctxos policy set` writes it again.';

export function formatPolicyReport({ policy, isLastKnown, effects }: PolicyReport): string {
  return [
    ...(isLastKnown ? [LAST_KNOWN_NOTICE] : []),
    ...formatPolicyLines(policy),
    ...(effects ? formatEffects(effects) : []),
  ].join('\n');
}
