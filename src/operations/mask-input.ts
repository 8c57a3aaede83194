import { collectKnownSecrets, maskUnlabelledSecrets } from '../execution/index.ts';
import { formatCount, MaskTable } from '../text/index.ts';
import type { Base } from '../workspace/index.ts';

type Input = Record<string, unknown>;

/** Masks, in every string of `input`, the secrets that only the environment or a credential file of `base` identifies. */
export function maskKnownSecrets(input: Input, base: Base): { input: Input; notices: string[] } {
  const [knownSecrets, masks] = [collectKnownSecrets('', process.env, [base.root]), new MaskTable()];
  let maskedCount = 0;
  const maskValue = (value: unknown): unknown => {
    if (Array.isArray(value)) return value.map(maskValue);
    if (typeof value === 'object' && value !== null)
      return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, maskValue(item)]));
    if (typeof value !== 'string') return value;
    const { text, count } = maskUnlabelledSecrets(value, knownSecrets, masks);
    maskedCount += count;
    return text;
  };
  const maskedInput = maskValue(input) as Input;
  const notice = `Masked ${formatCount(maskedCount, 'secret')} that the environment or a credential file holds.`;
  return maskedCount > 0 ? { input: maskedInput, notices: [notice] } : { input, notices: [] };
}
