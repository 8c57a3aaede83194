// Loaded on first use: most hook runs start no process, and the module takes several milliseconds to evaluate.
const loadChildProcess = () => process.getBuiltinModule('node:child_process');

// These settings stop an untrusted repository's config from running a program.
const SAFETY_FLAGS = ['--no-optional-locks', '-c', 'core.fsmonitor=false', '-c', 'log.showSignature=false'];
// Pass `-C` instead of spawning in `cwd`, where Windows would look for git.exe first.
const buildArguments = (cwd: string, args: readonly string[]) => ['-C', cwd, ...SAFETY_FLAGS, ...args];
const buildSpawnOptions = () => ({
  maxBuffer: 256 * 2 ** 20,
  windowsHide: true,
  env: { ...process.env, GIT_NO_LAZY_FETCH: '1' },
});

/** Runs a read-only git command. Returns its stdout, or undefined if git is missing or exits with an error. */
export function runGit(cwd: string, args: readonly string[]): Promise<string | undefined> {
  return new Promise((resolve) => {
    loadChildProcess().execFile('git', buildArguments(cwd, args), buildSpawnOptions(), (error, stdout) =>
      resolve(error ? undefined : stdout),
    );
  });
}

/** Returns the bytes of `object`, such as `HEAD:./a.txt`, or undefined if it is not a blob. */
export function readGitBlob(cwd: string, object: string): Promise<Buffer | undefined> {
  const options = { ...buildSpawnOptions(), encoding: 'buffer' as const };
  return new Promise((resolve) => {
    loadChildProcess().execFile('git', buildArguments(cwd, ['cat-file', 'blob', object]), options, (error, stdout) =>
      resolve(error ? undefined : stdout),
    );
  });
}

/** The synchronous form of `runGit`, for hooks: it avoids the cost of loading streams. */
export function runGitSync(cwd: string, args: readonly string[]): string | undefined {
  const { status, stdout } = loadChildProcess().spawnSync('git', buildArguments(cwd, args), buildSpawnOptions());
  return status === 0 ? stdout.toString() : undefined;
}
