// Preloaded into an installed member's process, so that the simulation decides when it syncs and when it is killed.
import type * as ChildProcess from 'node:child_process';
import type { StatementSync } from 'node:sqlite';

/** A socket to the simulation. A write asks whether to go on; the answer is one byte, or SIGKILL. */
const CONTROL_DESCRIPTOR = 3;
const REPLICA_WRITE = 'INSERT OR REPLACE INTO known';

const { readSync, writeSync } = process.getBuiltinModule('node:fs');
const { prototype } = process.getBuiltinModule('node:sqlite').StatementSync;
const { run } = prototype;
prototype.run = function (this: StatementSync, ...values: Parameters<typeof run>) {
  if (this.sourceSQL.startsWith(REPLICA_WRITE)) {
    writeSync(CONTROL_DESCRIPTOR, '?');
    readSync(CONTROL_DESCRIPTOR, Buffer.alloc(1));
  }
  return run.apply(this, values);
} as typeof run;

// A background sync would change a member between the simulation's two reads around an edit.
const childProcess: { spawn: typeof ChildProcess.spawn } = process.getBuiltinModule('node:child_process');
const { spawn } = childProcess;
childProcess.spawn = ((command: string, args: string[], options: ChildProcess.SpawnOptions) =>
  args.includes('--this-base') ? spawn('true') : spawn(command, args, options)) as typeof spawn;
