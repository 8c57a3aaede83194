// The variables that locate installed toolchains and packages. In the shared server they are those of the current caller.
import { AsyncLocalStorage } from 'node:async_hooks';

const TOOLCHAIN_VARIABLES = [
  'PATH',
  'VIRTUAL_ENV',
  'CONDA_PREFIX',
  'GOMODCACHE',
  'GOPATH',
  'GOROOT',
  'CARGO_HOME',
] as const;

export type ToolchainEnvironment = Partial<Record<(typeof TOOLCHAIN_VARIABLES)[number], string>>;

const callerEnvironment = new AsyncLocalStorage<ToolchainEnvironment>();

export function getToolchainEnvironment(): ToolchainEnvironment {
  return (
    callerEnvironment.getStore() ?? Object.fromEntries(TOOLCHAIN_VARIABLES.map((name) => [name, process.env[name]]))
  );
}

/** Runs `task`, in which `getToolchainEnvironment` returns `environment`. */
export function withToolchainEnvironment<T>(environment: ToolchainEnvironment, task: () => T): T {
  return callerEnvironment.run(environment, task);
}
