import type { AllowListView } from '../execution/index.ts';

export function formatAllowLists({ here, everywhere }: AllowListView): string {
  if (!here && !everywhere) return 'No list: agents may run any command that their editor permits.';
  const lines = [...(here ?? []), ...(everywhere ?? []).map((entry) => `${entry}  (everywhere)`)];
  return lines.length > 0
    ? `Agents may run only:\n${lines.join('\n')}`
    : 'Agents may run no command. `ctxos allow off` removes the restriction.';
}
