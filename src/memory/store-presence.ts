import { existsSync } from 'node:fs';
import { getHomePath } from '../platform/index.ts';
import { hasStore, type OperationContext } from '../workspace/index.ts';

/** Returns whether the base's store or the personal store exists. It opens neither, so hooks can call it first. */
export const hasMemoryStore = ({ base }: OperationContext) => hasStore(base) || existsSync(getHomePath('vault'));
