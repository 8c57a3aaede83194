import { MCP_CONFIG_FILE, type WorkspaceSetup } from '../session/index.ts';
import { STORE_NAME } from '../workspace/index.ts';

export function formatWorkspaceSetup({ createdPaths, check }: WorkspaceSetup): string {
  const topLevelNames = new Set(createdPaths.map((path) => path.replace(/\/.*/, '/')));
  return [
    createdPaths.length > 0 ? `Created ${[...topLevelNames].join(', ')}` : 'No file was missing.',
    check.text,
    `Next: \`ctxos install\` sets up your editors, or paste ${STORE_NAME}/${MCP_CONFIG_FILE} into one's settings.`,
  ].join('\n');
}
