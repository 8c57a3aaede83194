import './notice.css';
import { useEffect } from 'preact/hooks';
import { notice } from '../state.ts';
import { Button } from './button.tsx';

const NOTICE_TIMEOUT_MS = 6000;

export function Notice() {
  const currentNotice = notice.useValue();
  // An error or a multi-line notice remains until the user dismisses it.
  const isPersistent = currentNotice?.isError || currentNotice?.text.includes('\n');
  useEffect(() => {
    const timer = currentNotice && !isPersistent ? setTimeout(() => notice.set(undefined), NOTICE_TIMEOUT_MS) : 0;
    return () => clearTimeout(timer);
  }, [currentNotice]);
  return (
    <div role="status">
      {currentNotice?.text && (
        <div class={`notice ${isPersistent ? 'persistent' : ''} ${currentNotice.isError ? 'failed' : ''}`}>
          {/* biome-ignore lint/a11y/noNoninteractiveTabindex: a scrollable region must be reachable by keyboard. */}
          <p class="plain-text" tabIndex={0}>
            {currentNotice.text}
          </p>
          <Button onClick={() => notice.set(undefined)}>Dismiss</Button>
        </div>
      )}
    </div>
  );
}
