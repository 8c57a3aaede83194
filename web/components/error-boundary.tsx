import type { ComponentChildren } from 'preact';
import { useErrorBoundary } from 'preact/hooks';
import { getErrorMessage } from '../state.ts';
import { Button } from './button.tsx';

/** Confines a rendering error to `children`. Change its `key` to reset it. */
export function ErrorBoundary({ children }: { children?: ComponentChildren }) {
  const [error, resetError] = useErrorBoundary(reportError);
  if (!error) return <>{children}</>;
  return (
    <div class="page" role="alert">
      <p class="error">This view failed to render: {getErrorMessage(error)}</p>
      <Button onClick={resetError}>Retry</Button>
    </div>
  );
}
