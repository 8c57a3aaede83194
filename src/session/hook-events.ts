export const HOOK_EVENTS = ['session-start', 'prompt', 'post-tool', 'subagent-start', 'pre-compact', 'stop'] as const;
export type HookEvent = (typeof HOOK_EVENTS)[number];
