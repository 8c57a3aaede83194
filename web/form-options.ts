import { createContext } from 'preact';
import { useContext } from 'preact/hooks';
import type { OperationData } from '../src/operations/types.ts';
import type { QueryState } from './state.ts';

export const FormOptionsContext = createContext<QueryState<OperationData<'screen.options'>>>({});

/** Returns the choices and limits of forms. The shell loads them, so a dialog has its fields when it opens. */
export const useFormOptions = () => useContext(FormOptionsContext);
