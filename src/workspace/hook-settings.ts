// The user's hook settings, which apply to every editor and base.
import { getHomePath } from '../platform/index.ts';
import { type Base, getBaseId, iterateAncestors } from './base.ts';
import { readStateJson, writeStateJson } from './state-json.ts';

interface HookSettings {
  readonly prompt?: boolean;
  readonly capture?: boolean;
  /** When capture was last turned back on, in epoch milliseconds, by `getBaseId` of the directory or `*` for all. */
  readonly resumed?: Record<string, number>;
}

const getSettingsPath = () => getHomePath('hooks.json');

export function isPromptHookEnabled(): boolean {
  return readStateJson<HookSettings>(getSettingsPath())?.prompt !== false;
}

export function setPromptHookEnabled(isEnabled: boolean): void {
  writeStateJson(getSettingsPath(), { ...readStateJson<HookSettings>(getSettingsPath()), prompt: isEnabled });
}

export function isCaptureEnabled(): boolean {
  return readStateJson<HookSettings>(getSettingsPath())?.capture !== false;
}

/** Records that capture resumes in `directory` or, by default, everywhere, so that earlier turns stay uncaptured. */
export function recordCaptureResumption(directory?: string): void {
  const settings = readStateJson<HookSettings>(getSettingsPath());
  const resumed = { ...settings?.resumed, [directory ? getBaseId(directory) : '*']: Date.now() };
  writeStateJson(getSettingsPath(), { ...settings, resumed });
}

export function setCaptureEnabled(isEnabled: boolean): void {
  if (isEnabled && !isCaptureEnabled()) recordCaptureResumption();
  writeStateJson(getSettingsPath(), { ...readStateJson<HookSettings>(getSettingsPath()), capture: isEnabled });
}

/** Returns the end of the last period in which capture was off for `base`, in epoch milliseconds, or 0. */
export function getCaptureResumptionTime(base: Base): number {
  const { resumed } = readStateJson<HookSettings>(getSettingsPath()) ?? {};
  if (!resumed) return 0;
  const keys = ['*', ...[base.root, base.mainRoot].flatMap((root) => [...iterateAncestors(root)].map(getBaseId))];
  return Math.max(...keys.map((key) => resumed[key] ?? 0));
}
