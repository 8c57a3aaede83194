import { join } from 'node:path';
import { readText } from '../../text/index.ts';
import type { EditorDefinition, SystemInfo } from '../editor.ts';
import { createSharedSkillPart } from '../file-part.ts';
import { toRecord } from '../formats/record.ts';
import { readToml } from '../formats/toml.ts';
import { COMMON_HOOK_BINDINGS, createJsonHooksPart, DEFAULT_HOOK_HANDLER } from '../hooks-part.ts';
import { createTomlServerPart } from '../server-part.ts';

const getConfigDirectory = ({ env, home }: SystemInfo) => env.CODEX_HOME || join(home, '.codex');
const getConfigPath = (system: SystemInfo) => join(getConfigDirectory(system), 'config.toml');
const HOOK_APPROVAL_NOTE = 'Codex skips new hooks until you approve them: type /hooks in Codex.';

export const codexEditor: EditorDefinition = {
  title: 'Codex',
  program: 'codex',
  postInstallNote: HOOK_APPROVAL_NOTE,
  listDetectionPaths: (system) => [getConfigDirectory(system)],
  listConfigParts: (system) => [
    createTomlServerPart(system, getConfigPath(system)),
    createJsonHooksPart(system, join(getConfigDirectory(system), 'hooks.json'), {
      host: 'codex',
      // Codex reads files through its shell.
      bindings: [
        ...COMMON_HOOK_BINDINGS,
        ['prompt', 'UserPromptSubmit'],
        ['post-tool', 'PostToolUse', 'Bash|apply_patch'],
      ],
      handler: DEFAULT_HOOK_HANDLER,
      windowsShell: 'powershell',
    }),
    createSharedSkillPart(system),
  ],
  findBlockingSettings(system) {
    const approvedKeys = Object.keys(
      toRecord(readToml(readText(getConfigPath(system)) ?? '', ['hooks', 'state'])) ?? {},
    );
    const isApproved = (event: string) => approvedKeys.some((key) => key.includes(`hooks.json:${event}:`));
    return ['session_start', 'user_prompt_submit', 'post_tool_use', 'stop'].every(isApproved)
      ? []
      : [HOOK_APPROVAL_NOTE];
  },
};
