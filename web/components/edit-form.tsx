import type { ComponentChildren } from 'preact';
import { useRef, useState } from 'preact/hooks';
import { refetchQueries, showError } from '../state.ts';
import { Button } from './button.tsx';
import { ActionForm } from './form.tsx';

const MAX_REFETCH_WAIT_MS = 30_000;

interface EditFormProps<Values> {
  /** The record's current values, by field name. They are updated live. */
  values: Values;
  /** Receives only the fields that the user changed. A truthy result closes the form. */
  onSave(changes: Partial<Values>): Promise<unknown>;
  onClose(): void;
  children?: ComponentChildren;
}

/** Edits a record that others can change meanwhile. Their change to a field is never overwritten unseen. */
export function EditForm<Values extends Record<string, string>>(props: EditFormProps<Values>) {
  const { values, onClose, children } = props;
  const [initialValues] = useState(values);
  const [seenValues, setSeenValues] = useState(values);
  const latestProps = useRef(props);
  latestProps.current = props;
  const listUnseenNames = ({ values: current }: EditFormProps<Values>) =>
    Object.keys(current).filter((name) => current[name] !== seenValues[name]);

  async function saveChanges(formValues: Record<string, string | undefined>) {
    const changes = Object.entries(formValues).filter(
      ([name, value]) => value !== initialValues[name]?.replace(/\r\n/g, '\n'),
    );
    if (changes.length === 0) return true;
    await refetchQueries(MAX_REFETCH_WAIT_MS);
    // Yields to the render that delivers the refetched values.
    await new Promise((resolve) => setTimeout(resolve));
    if (changes.some(([name]) => listUnseenNames(latestProps.current).includes(name)))
      return showError(
        'Not saved: this changed while you were editing. Merge the current version, shown below, into yours.',
      );
    return latestProps.current.onSave(Object.fromEntries(changes) as Partial<Values>);
  }
  const unseenNames = listUnseenNames(props);
  const [isSaving, setSaving] = useState(false);
  return (
    <>
      <ActionForm
        layout="stack"
        submitLabel="Save"
        onSubmit={(formValues) => {
          setSaving(true);
          return saveChanges(formValues).finally(() => setSaving(false));
        }}
        onSuccess={onClose}
        onCancel={onClose}
      >
        {children}
      </ActionForm>
      {unseenNames.length > 0 && !isSaving && (
        <div class="card concurrent-edit" role="status">
          {unseenNames.map((name) => [
            <p key={name} class="warning">
              The {name} changed while you were editing. It is now:
            </p>,
            <pre key={`${name} value`}>{values[name] || '(empty)'}</pre>,
          ])}
          <Button
            onClick={() => {
              setSeenValues(values);
              showError('');
            }}
          >
            Mark as merged
          </Button>
        </div>
      )}
    </>
  );
}
