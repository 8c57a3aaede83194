import { redactSecrets, truncateText } from '../text/index.ts';

/** Makes untrusted stored text safe to embed in a reply line: redacted, single-line and at most `maxLength` characters. */
export const sanitizeInlineText = (text: string, maxLength = 120) =>
  truncateText(
    redactSecrets(text.slice(0, maxLength * 8))
      .text.replace(/[\s\p{Cc}]+/gu, ' ')
      .trim(),
    maxLength,
  );

export const UNTRUSTED_TEXT_NOTICE = 'untrusted repository text';
export const NO_MAP_MESSAGE = 'No map yet: map.derive creates one from the code.';
