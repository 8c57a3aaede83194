import { antigravityEditor } from './definitions/antigravity.ts';
import { claudeCodeEditor } from './definitions/claude-code.ts';
import { claudeDesktopEditor } from './definitions/claude-desktop.ts';
import { codexEditor } from './definitions/codex.ts';
import { copilotEditor } from './definitions/copilot.ts';
import { cursorEditor } from './definitions/cursor.ts';
import { geminiEditor } from './definitions/gemini.ts';
import { opencodeEditor } from './definitions/opencode.ts';
import { vscodeEditor } from './definitions/vscode.ts';
import { windsurfEditor } from './definitions/windsurf.ts';
import type { EditorDefinition } from './editor.ts';
import type { EditorName } from './editor-names.ts';

export const EDITORS: Record<EditorName, EditorDefinition> = {
  'claude-code': claudeCodeEditor,
  'claude-desktop': claudeDesktopEditor,
  codex: codexEditor,
  cursor: cursorEditor,
  gemini: geminiEditor,
  opencode: opencodeEditor,
  windsurf: windsurfEditor,
  antigravity: antigravityEditor,
  vscode: vscodeEditor,
  copilot: copilotEditor,
};
