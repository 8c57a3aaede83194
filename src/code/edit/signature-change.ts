import type { CodeSymbol, Reference } from '../references/reference.ts';

/** A function whose signature an edit changed. `declaration` is the one after the edit. */
export interface ChangedSignature extends CodeSymbol {
  readonly oldSignature: string;
  readonly newSignature: string;
}

export interface SignatureChange {
  readonly qualifiedName: string;
  /** The callers that may no longer fit the signature. */
  readonly callers: readonly Reference[];
}
