import { join } from 'node:path';
import { type EditorDefinition, getAppConfigDirectory, type SystemInfo } from '../editor.ts';
import { createSharedSkillPart } from '../file-part.ts';
import { createJsonServerPart, withStdioType } from '../server-part.ts';
import { createCopilotHooksPart } from './copilot.ts';

const getProfileDirectory = (system: SystemInfo) => join(getAppConfigDirectory(system), 'Code', 'User');

export const vscodeEditor: EditorDefinition = {
  title: 'VS Code',
  program: 'code',
  isDesktop: true,
  listDetectionPaths: (system) => [getProfileDirectory(system)],
  listConfigParts: (system) => [
    createJsonServerPart(system, join(getProfileDirectory(system), 'mcp.json'), {
      key: 'servers',
      buildFields: withStdioType,
    }),
    createCopilotHooksPart(system, join(system.home, '.copilot')),
    createSharedSkillPart(system),
  ],
};
