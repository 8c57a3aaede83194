import './button.css';
import { type ComponentChildren, createContext } from 'preact';
import { useContext, useRef, useState } from 'preact/hooks';
import { getErrorMessage, showError } from '../state.ts';

/** Returns whether an action is pending, and a function that runs an action unless one is. */
export function usePendingAction(): [boolean, (action: () => unknown) => Promise<void>] {
  const [isPending, setPending] = useState(false);
  // A ref, because a second event can arrive before the next render.
  const isRunning = useRef(false);
  async function runExclusively(action: () => unknown) {
    if (isRunning.current) return;
    try {
      const result = action();
      if (!(result instanceof Promise)) return;
      isRunning.current = true;
      setPending(true);
      await result;
    } catch (error) {
      showError(getErrorMessage(error));
    } finally {
      isRunning.current = false;
      setPending(false);
    }
  }
  return [isPending, runExclusively];
}

const ActionGroupContext = createContext<ReturnType<typeof usePendingAction> | undefined>(undefined);

/** Disables every `Button` in `children` while one has a pending action. For actions that exclude each other. */
export const ActionGroup = ({ children }: { children?: ComponentChildren }) => (
  <ActionGroupContext.Provider value={usePendingAction()}>{children}</ActionGroupContext.Provider>
);

/** Takes `children` out of the enclosing `ActionGroup`. */
export const ActionGroupBoundary = ({ children }: { children?: ComponentChildren }) => (
  <ActionGroupContext.Provider value={undefined}>{children}</ActionGroupContext.Provider>
);

interface ButtonProps {
  onClick(): unknown;
  variant?: 'primary' | 'danger';
  /** The accessible name, if `children` is not one. */
  label?: string;
  isDisabled?: boolean;
  /** Counts each click of a double click, as a zoom or pager button must. */
  isRepeatable?: boolean;
  children?: ComponentChildren;
}

/** Is disabled and shows progress until the promise of `onClick` settles. `aria-disabled` keeps the keyboard focus. */
export function Button({ onClick, variant, label, isDisabled, isRepeatable, children }: ButtonProps) {
  const [isPending, runExclusively] = usePendingAction();
  const [isGroupPending, runInGroup] = useContext(ActionGroupContext) ?? [];
  const runAction = () => runExclusively(onClick);
  return (
    <button
      type="button"
      class={variant}
      aria-label={label}
      title={label}
      aria-busy={isPending}
      aria-disabled={isPending || isGroupPending || isDisabled}
      data-repeatable={isRepeatable || undefined}
      onClick={() => isDisabled || (runInGroup ? runInGroup(runAction) : runAction())}
    >
      {children}
    </button>
  );
}
