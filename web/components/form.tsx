import './form.css';
import type { ComponentChildren } from 'preact';
import { useId, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { Button, usePendingAction } from './button.tsx';

export type FormValues = Record<string, string | undefined>;

interface ActionFormProps {
  submitLabel: string;
  /** Receives the fields by name. A truthy result resets the form and calls `onSuccess`. */
  onSubmit(values: FormValues, formData: FormData): Promise<unknown>;
  onSuccess?(): void;
  /** Adds a Cancel button. */
  onCancel?(): void;
  /** `row`: one line. `stack`: one field a line, above the buttons. */
  layout?: 'row' | 'stack';
  variant?: 'primary' | 'danger';
  children?: ComponentChildren;
}

export const focusFirstField = (container: Element | null | undefined) =>
  container?.querySelector<HTMLElement>('input, textarea, select')?.focus();

/** A form that shows progress and ignores further submissions while one is pending. Ctrl+Enter submits it. */
export function ActionForm({
  submitLabel,
  onSubmit,
  onSuccess,
  onCancel,
  layout = 'row',
  variant = 'primary',
  children,
}: ActionFormProps) {
  const [isPending, runExclusively] = usePendingAction();
  const formElement = useRef<HTMLFormElement>(null);
  const hasNewInput = useRef(false);
  // A form can be mounted after its dialog has opened.
  useLayoutEffect(() => focusFirstField(formElement.current?.closest('dialog[open]')), []);
  async function submitForm(form: HTMLFormElement) {
    const formData = new FormData(form);
    hasNewInput.current = false;
    if (!(await onSubmit(Object.fromEntries(formData) as FormValues, formData))) return;
    // What was typed or picked while the request was pending is the next draft.
    if (!hasNewInput.current) form.reset();
    // If the dialog was closed meanwhile, `onSuccess` would close the one that has been opened since.
    if (form.isConnected) onSuccess?.();
  }
  return (
    <form
      ref={formElement}
      class={layout}
      onInput={() => {
        hasNewInput.current = true;
      }}
      onSubmit={(event) => {
        event.preventDefault();
        event.stopPropagation();
        void runExclusively(() => submitForm(event.currentTarget));
      }}
      onKeyDown={(event) => {
        if (event.key !== 'Enter' || !(event.ctrlKey || event.metaKey)) return;
        event.preventDefault();
        event.currentTarget.requestSubmit();
      }}
    >
      {children}
      <div class="row">
        <button type="submit" class={variant} aria-busy={isPending} aria-disabled={isPending}>
          {submitLabel}
        </button>
        {onCancel && <Button onClick={onCancel}>Cancel</Button>}
      </div>
    </form>
  );
}

interface FieldProps {
  name: string;
  label: string;
  /** Read on mount only, so that a live update cannot replace a draft. */
  initialValue?: string;
  hint?: string;
  isRequired?: boolean;
  /** Renders a `textarea`. */
  rows?: number;
  /** Renders a `select`. An entry is a value, or a value and its label. */
  options?: readonly (string | readonly [string, string])[];
  type?: 'text' | 'password' | 'color';
}

/** A labelled, uncontrolled field of an `ActionForm`. */
export function Field({ name, label, initialValue = '', hint, isRequired, rows, options, type = 'text' }: FieldProps) {
  const [[defaultValue], id] = [useState(initialValue), useId()];
  const attributes = { id, name, required: isRequired, 'aria-describedby': hint && `${id}-hint` };
  return (
    <div class="field">
      <label for={id}>{label}</label>
      {options ? (
        <select {...attributes}>
          {options.map((option) => {
            const [value, text] = typeof option === 'string' ? [option, option] : option;
            return (
              <option key={value} value={value} {...{ defaultSelected: value === defaultValue }}>
                {text}
              </option>
            );
          })}
        </select>
      ) : rows ? (
        <textarea {...attributes} rows={rows} defaultValue={defaultValue} />
      ) : (
        <input {...attributes} type={type as 'text'} autocomplete="off" defaultValue={defaultValue} />
      )}
      {hint && <small id={`${id}-hint`}>{hint}</small>}
    </div>
  );
}

export const Checkbox = ({ name, label, isChecked }: { name: string; label: string; isChecked?: boolean }) => (
  <label class="checkbox">
    <input type="checkbox" name={name} defaultChecked={isChecked} />
    {label}
  </label>
);

/** Splits the value of a multi-line field into its non-empty lines. */
export const splitLines = (text: string | undefined) => text?.split('\n').flatMap((line) => line.trim() || []);
