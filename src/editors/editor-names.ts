export const EDITOR_NAMES = [
  'claude-code',
  'claude-desktop',
  'codex',
  'cursor',
  'gemini',
  'opencode',
  'windsurf',
  'antigravity',
  'vscode',
  'copilot',
] as const;

export type EditorName = (typeof EDITOR_NAMES)[number];
