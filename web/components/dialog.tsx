import './dialog.css';
import type { ComponentChildren } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { dialogErrorHandlers, openDialogCount } from '../state.ts';
import { ActionGroupBoundary, Button } from './button.tsx';
import { ErrorBoundary } from './error-boundary.tsx';
import { focusFirstField } from './form.tsx';

interface DialogProps {
  title: string;
  onClose(): void;
  children?: ComponentChildren;
}

/** A modal dialog. It shows the errors of actions that run while it is open, and returns the focus to its opener. */
export function Dialog({ title, onClose, children }: DialogProps) {
  const dialog = useRef<HTMLDialogElement>(null);
  const [errorMessage, setErrorMessage] = useState('');
  useLayoutEffect(() => {
    const [element, opener] = [dialog.current, document.activeElement as HTMLElement | null];
    element?.showModal();
    focusFirstField(element);
    dialogErrorHandlers.push(setErrorMessage);
    openDialogCount.set(dialogErrorHandlers.length);
    return () => {
      dialogErrorHandlers.splice(dialogErrorHandlers.indexOf(setErrorMessage), 1);
      queueMicrotask(() => {
        opener?.focus();
        if (document.activeElement === document.body) document.querySelector('main')?.focus();
        openDialogCount.set(dialogErrorHandlers.length);
      });
    };
  }, []);
  const hasDraft = useRef(false);
  function handleCancel(event: Event) {
    // The native `close` event is asynchronous, and would close a dialog that is reopened before it arrives.
    event.preventDefault();
    if (!hasDraft.current) return onClose();
    hasDraft.current = false;
    setErrorMessage('Your changes are not saved. Press Escape again to discard them.');
  }
  function handleInput({ target }: Event) {
    hasDraft.current ||= (target as Element).closest('form.stack') !== null;
  }
  return (
    <dialog ref={dialog} aria-label={title} onClose={onClose} onCancel={handleCancel} onInput={handleInput}>
      <ActionGroupBoundary>
        <header class="row">
          <h2>{title}</h2>
          <Button onClick={onClose}>Close</Button>
        </header>
        {errorMessage && (
          <p class="dialog-error error" role="alert">
            {errorMessage}
          </p>
        )}
        <ErrorBoundary>{children}</ErrorBoundary>
      </ActionGroupBoundary>
    </dialog>
  );
}

interface DialogButtonProps {
  label: string;
  /** Default: `label`. */
  title?: string;
  variant?: 'primary' | 'danger';
  children(closeDialog: () => void): ComponentChildren;
}

/** A button that opens a dialog. */
export function DialogButton({ label, title = label, variant, children }: DialogButtonProps) {
  const [isOpen, setOpen] = useState(false);
  const closeDialog = () => setOpen(false);
  return (
    <>
      <Button variant={variant} onClick={() => setOpen(true)}>
        {label}
      </Button>
      {isOpen && (
        <Dialog title={title} onClose={closeDialog}>
          {children(closeDialog)}
        </Dialog>
      )}
    </>
  );
}
