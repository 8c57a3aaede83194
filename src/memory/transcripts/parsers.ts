import { antigravityParser } from './antigravity.ts';
import { claudeCodeParser } from './claude-code.ts';
import { codexParser } from './codex.ts';
import { copilotParser } from './copilot.ts';
import { cursorParser } from './cursor.ts';
import { geminiParser } from './gemini.ts';
import type { TranscriptParser } from './transcript.ts';
import { windsurfParser } from './windsurf.ts';

export const TRANSCRIPT_PARSERS: readonly TranscriptParser[] = [
  claudeCodeParser,
  codexParser,
  geminiParser,
  copilotParser,
  cursorParser,
  antigravityParser,
  windsurfParser,
];

/** Returns the parser for the JSON Lines transcript of `editorName`, or undefined if that editor writes none. */
export function findTranscriptParser(editorName: string): TranscriptParser | undefined {
  const format = editorName === 'vscode' ? 'copilot' : editorName;
  return TRANSCRIPT_PARSERS.find((parser) => parser.format === format);
}
