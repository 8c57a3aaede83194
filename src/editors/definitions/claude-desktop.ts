import { join } from 'node:path';
import { listDirectory } from '../../platform/index.ts';
import { type EditorDefinition, getAppConfigDirectory, type SystemInfo } from '../editor.ts';
import { createJsonServerPart } from '../server-part.ts';

/** A Microsoft Store installation reads its own virtualized copy of %APPDATA%. */
function listMicrosoftStoreDirectories({ platform, env, home }: SystemInfo): string[] {
  const packagesDirectory = join(env.LOCALAPPDATA || join(home, 'AppData', 'Local'), 'Packages');
  if (platform !== 'win32') return [];
  return listDirectory(packagesDirectory)
    .filter(({ name }) => name.startsWith('Claude_'))
    .map(({ name }) => join(packagesDirectory, name, 'LocalCache', 'Roaming', 'Claude'));
}

const listConfigDirectories = (system: SystemInfo) => [
  join(getAppConfigDirectory(system), 'Claude'),
  ...listMicrosoftStoreDirectories(system),
];

export const claudeDesktopEditor: EditorDefinition = {
  title: 'Claude Desktop',
  isDesktop: true,
  postInstallNote: "It has no current project, so name the project's directory in the chat.",
  listDetectionPaths: listConfigDirectories,
  listConfigParts: (system) =>
    listConfigDirectories(system).map((directory) =>
      createJsonServerPart(system, join(directory, 'claude_desktop_config.json')),
    ),
};
