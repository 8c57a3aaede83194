import { MaskTable } from './mask-table.ts';
import type { Secret } from './secret.ts';

const PEM_BLOCK = /(-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----)((?:[^-]|-(?!----)){0,16384})(-----END |)/g;
const LONG_BASE64 = /[A-Za-z0-9+/=]{20,}/g;

export function findPrivateKeys(text: string): Secret[] {
  if (!text.includes('PRIVATE KEY')) return [];
  return [...text.matchAll(PEM_BLOCK)].flatMap(({ 1: header = '', 2: body = '', 3: footer, index }) => {
    const runs = [...body.matchAll(LONG_BASE64)];
    if (runs.length === 0) return [];
    const bodyStart = index + header.length;
    // The end of a truncated block is unknown, so only its long base64 runs are masked.
    const spans = footer
      ? [[body.length - body.trimStart().length, body.trimEnd().length] as const]
      : runs.map((run) => [run.index, run.index + run[0].length] as const);
    return spans.map(([start, end]) => ({
      kind: 'private key',
      start: bodyStart + start,
      end: bodyStart + end,
      contextStart: index,
    }));
  });
}

/** A long run of base64, or a short one that ends a line or string. It excludes the letter of an escape such as `\n`. */
const KEY_DATA = /(?<!\\)(?:[A-Za-z0-9+/=]{20,}|[A-Za-z0-9+/=]{4,19}(?=["'`\\\r\n]))/g;

/**
 * Masks the base64 data of the private keys in source code. Quotes, escape sequences and the length of each line are
 * preserved, so the result parses as the original does and offsets apply to both.
 */
export function maskPrivateKeys(text: string): string {
  if (!text.includes('PRIVATE KEY')) return text;
  const masks = new MaskTable();
  return text.replace(PEM_BLOCK, (block, header: string, body: string, footer: string) => {
    if (!/^[\s\S]{0,300}?[A-Za-z0-9+/]{40}/.test(body)) return block;
    const mask = masks.getMask(body.match(LONG_BASE64)?.join('') ?? '');
    const maskRun = (run: string) => (run.length < mask.length ? '' : mask).padEnd(run.length, '*');
    return header + body.replace(footer ? KEY_DATA : /(?<!\\)[A-Za-z0-9+/=]{40,}/g, maskRun) + footer;
  });
}
