import { countTokens as countO200k } from 'gpt-tokenizer/encoding/o200k_base';

/** Counts o200k tokens. Special-token strings are encoded as plain text. */
export function countTokens(text: string): number {
  return countO200k(text, { disallowedSpecial: new Set() });
}
