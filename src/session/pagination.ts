import { redactSecrets, TokenBudget } from '../text/index.ts';
import { type Base, createOriginResolver, UNTRUSTED_ORIGIN_NOTICES } from '../workspace/index.ts';

export interface PageRequest {
  /** The 1-based number of the first line. */
  readonly from: number;
  /** The maximum size of the page, in tokens. */
  readonly budget: number;
}

export interface TextPage {
  /** Redacted. The lines of an untrusted file are quoted and preceded by a notice of their origin. */
  readonly lines: string[];
  /** The `from` of the next page. */
  readonly nextLine: number;
  readonly remainingLineCount: number;
}

const CONTINUATION_NOTICE_TOKENS = 20;

/**
 * Returns one page of `segments`, each of which was read from the store file at `path`. Untrusted text is quoted. Long
 * lines are split, so that each part fits on a page.
 */
export async function paginateText(
  base: Base,
  segments: readonly { readonly path: string; readonly text: string }[],
  { from, budget }: PageRequest,
): Promise<TextPage> {
  const getOrigin = await createOriginResolver(base);
  const lineChunkPattern = new RegExp(`.{1,${Math.floor(budget / 4)}}`, 'gsu');
  const notices = new Set<string>();
  const lines = segments.flatMap(({ path, text }) => {
    const origin = getOrigin(path);
    if (origin !== 'own') notices.add(UNTRUSTED_ORIGIN_NOTICES[origin]);
    return redactSecrets(text)
      .text.split('\n')
      .flatMap((line) => line.match(lineChunkPattern) ?? [''])
      .map((line) => (origin === 'own' ? line : `> ${line}`));
  });
  const tokenBudget = new TokenBudget(budget);
  const headerLines = tokenBudget.takeLines([...notices]);
  const pageLines = tokenBudget.takeLines(lines.slice(from - 1), CONTINUATION_NOTICE_TOKENS);
  const nextLine = from + pageLines.length;
  return {
    lines: [...headerLines, ...pageLines],
    nextLine,
    remainingLineCount: Math.max(0, lines.length - nextLine + 1),
  };
}
