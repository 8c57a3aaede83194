import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { listDirectory } from '../platform/index.ts';

/** An editor's stored chats. Importing `path` sends each chat to the base of its working directory. */
export interface EditorHistory {
  readonly editor: string;
  readonly path: string;
}

/** Lists the histories that exist in `home`. `env` can relocate each editor's directory. */
export function listEditorHistories(home = homedir(), env: NodeJS.ProcessEnv = process.env): EditorHistory[] {
  const codexDirectory = env.CODEX_HOME || join(home, '.codex');
  const opencodeDirectory = join(env.XDG_DATA_HOME || join(home, '.local', 'share'), 'opencode');
  const histories: EditorHistory[] = [
    { editor: 'claude-code', path: join(env.CLAUDE_CONFIG_DIR || join(home, '.claude'), 'projects') },
    { editor: 'codex', path: join(codexDirectory, 'sessions') },
    { editor: 'codex', path: join(codexDirectory, 'archived_sessions') },
    { editor: 'gemini', path: join(env.GEMINI_CLI_HOME || home, '.gemini', 'tmp') },
    { editor: 'copilot', path: join(env.COPILOT_HOME || join(home, '.copilot'), 'session-state') },
    { editor: 'cursor', path: join(home, '.cursor', 'projects') },
    { editor: 'opencode', path: join(opencodeDirectory, 'opencode.db') },
    { editor: 'opencode', path: join(opencodeDirectory, 'storage') },
  ];
  return histories.filter(({ editor, path }) => {
    if (path.endsWith('.db')) return existsSync(path);
    return listDirectory(editor === 'opencode' ? join(path, 'session') : path).length > 0;
  });
}
