// The read-only views of plan records that the services return.
import type { Checkpoint, Task } from '../map/index.ts';

export interface CheckpointStatus extends Pick<Checkpoint, 'id' | 'name' | 'command' | 'cwd'> {
  /** `outdated`: the command passed on a different tree hash. `failed` persists across edits until it passes. */
  readonly state: 'unproven' | 'passed' | 'failed' | 'outdated';
  readonly receipt?: string | undefined;
  readonly at?: string | undefined;
  /** The teammate who created `receipt`. Undefined for a local receipt. */
  readonly by?: string | undefined;
}

export interface PlanSummary {
  readonly id: string;
  readonly title: string;
  readonly goal: string | undefined;
  readonly doc: string | undefined;
  readonly done: number;
  /** The number of tasks, excluding dropped ones. */
  readonly total: number;
}

export interface TaskLabel extends Pick<Task, 'id' | 'title'> {
  /** True if the title and notes were written through ctxos on this machine. */
  readonly isTrusted: boolean;
}

export interface TaskDetails extends TaskLabel, Pick<Task, 'status' | 'notes'> {
  /** The anchors of the task's blocks. */
  readonly anchors: readonly string[];
  readonly checkpoints: readonly CheckpointStatus[];
}
