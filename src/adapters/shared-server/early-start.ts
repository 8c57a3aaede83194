import { ignoreErrors } from '../../platform/index.ts';
import { findBase, hasServerRecord, isProject } from '../../workspace/index.ts';
import { getServerDirectory } from './address.ts';
import { startServer } from './client.ts';

/** Starts the server of the project in the working directory, so that it loads while the MCP server does. */
export function startServerEarly(): void {
  ignoreErrors(() => {
    const base = findBase(process.cwd());
    if (isProject(base) && !hasServerRecord(getServerDirectory(base))) startServer(base, 'refresh');
  });
}
