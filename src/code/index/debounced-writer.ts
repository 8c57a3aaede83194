import { addShutdownHook, ignoreErrors } from '../../platform/index.ts';

/** Defers a cache write by `delayMs`, or until process exit if that is sooner, so that it does not delay a response. */
export class DebouncedWriter {
  private timer: NodeJS.Timeout | undefined;
  private unregisterShutdownHook: (() => void) | undefined;
  private readonly delayMs: number;
  private readonly write: () => void;

  constructor(delayMs: number, write: () => void) {
    this.delayMs = delayMs;
    this.write = write;
  }

  schedule(): void {
    this.timer ??= setTimeout(() => this.flush(), this.delayMs).unref();
    this.unregisterShutdownHook ??= addShutdownHook(() => this.flush());
  }

  flush(): void {
    if (!this.timer) return;
    clearTimeout(this.timer);
    this.unregisterShutdownHook?.();
    this.timer = this.unregisterShutdownHook = undefined;
    ignoreErrors(this.write);
  }
}
