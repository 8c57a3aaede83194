import { join, resolve } from 'node:path';
import type { MeasuredServer, Program } from '../support/program.ts';
import { createIsolatedEnvironment, measureDirectoryMb } from '../support/workspace.ts';

export interface BenchmarkTarget {
  readonly program: Program;
  readonly installedMb: number;
  /** True if the index command must run before the first query. */
  readonly needsIndex: boolean;
  readonly indexArgs: string[];
  readonly serveArgs: string[];
  createEnvironment(): Record<string, string>;
  explore(server: MeasuredServer, question: string): Promise<{ text: string; wallMs: number }>;
}

export function createCtxosTarget(program: Program): BenchmarkTarget {
  return {
    program,
    installedMb: measureDirectoryMb(join(program.at(-1) ?? '', '../..')),
    needsIndex: false,
    indexArgs: ['index'],
    serveArgs: ['mcp'],
    createEnvironment: () => createIsolatedEnvironment(),
    explore: (server, intent) => server.call('explore', { intent }),
  };
}

/** `installDirectory` is where `npm install @colbymchenry/codegraph` was run. */
export function createCodegraphTarget(installDirectory: string): BenchmarkTarget {
  const modules = resolve(installDirectory, 'node_modules');
  return {
    program: [join(modules, '.bin/codegraph')],
    installedMb: measureDirectoryMb(modules),
    needsIndex: true,
    indexArgs: ['init'],
    serveArgs: ['serve', '--mcp'],
    createEnvironment: () =>
      createIsolatedEnvironment({
        DO_NOT_TRACK: '1',
        CODEGRAPH_TELEMETRY: '0',
        CODEGRAPH_NO_UPDATE_CHECK: '1',
        CODEGRAPH_NO_DOWNLOAD: '1',
        CODEGRAPH_DAEMON_IDLE_TIMEOUT_MS: '500',
      }),
    explore: (server, query) => server.call('codegraph_explore', { query }),
  };
}
