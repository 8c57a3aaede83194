import type { ComponentChildren } from 'preact';
import { DialogButton } from './dialog.tsx';
import { ActionForm } from './form.tsx';

interface ConfirmButtonProps {
  label: string;
  /** The dialog's title, and the label of its submit button. */
  confirmLabel: string;
  /** A truthy result closes the dialog. */
  onConfirm(): Promise<unknown>;
  /** States the consequences. */
  children: ComponentChildren;
}

/** A button for an action that cannot be undone. */
export const ConfirmButton = ({ label, confirmLabel, onConfirm, children }: ConfirmButtonProps) => (
  <DialogButton label={label} title={confirmLabel}>
    {(closeDialog) => (
      <ActionForm
        layout="stack"
        variant="danger"
        submitLabel={confirmLabel}
        onSubmit={onConfirm}
        onSuccess={closeDialog}
        onCancel={closeDialog}
      >
        <p>{children}</p>
      </ActionForm>
    )}
  </DialogButton>
);
