import { type ChildProcess, fork } from 'node:child_process';
import { CtxosError, getDistPath } from '../../platform/index.ts';
import type { EmbeddingVector } from './model.ts';

/** Runs the model in `directory` in a child process, which exits with this process. */
export class EmbeddingEncoder {
  /** True once the child process has returned a vector. */
  isLoaded = false;
  private readonly child: ChildProcess;
  /** Responses arrive in request order. A string is an error message. */
  private readonly pendingRequests: ((response: EmbeddingVector | string) => void)[] = [];

  constructor(directory: string) {
    this.child = fork(getDistPath('js/encode.worker.js'), [directory], {
      execArgv: [],
      serialization: 'advanced',
      stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
    });
    const failPendingRequests = () => {
      this.isLoaded = false;
      for (const resolveRequest of this.pendingRequests.splice(0)) resolveRequest('the encoder process exited');
    };
    this.child.on('message', (response: EmbeddingVector | string) => this.pendingRequests.shift()?.(response));
    this.child.on('error', failPendingRequests).on('exit', failPendingRequests);
  }

  async encode(text: string): Promise<EmbeddingVector> {
    const response = await new Promise<EmbeddingVector | string>((resolve) => {
      this.pendingRequests.push(resolve);
      this.child.send(text);
    });
    if (typeof response === 'string') throw new CtxosError('bad_model', `The model can't be run: ${response}`);
    this.isLoaded = true;
    // Copies the vector, which is otherwise a view that retains the whole IPC message buffer.
    return response.slice();
  }

  close(): void {
    this.child.kill();
  }
}
