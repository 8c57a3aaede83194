import './code.css';
import { useEffect, useMemo, useState } from 'preact/hooks';
import type { Token } from './token.ts';

/** Longer text stays plain, because highlighting blocks the page. */
const MAX_HIGHLIGHTED_LENGTH = 300_000;

export const loadHighlighter = () => import('./highlighter.ts');
let loadedHighlighter: Awaited<ReturnType<typeof loadHighlighter>> | undefined;

/** Returns the tokens of each of `lines`, or undefined while the highlighter loads or if it cannot handle them. */
export function useTokenLines(lines: readonly string[], fileName: string): Token[][] | undefined {
  const [highlighter, setHighlighter] = useState(loadedHighlighter);
  useEffect(() => {
    loadHighlighter().then((module) => {
      loadedHighlighter = module;
      setHighlighter(module);
    }, console.error);
  }, []);
  const text = lines.join('\n');
  return useMemo(
    () => (text.length > MAX_HIGHLIGHTED_LENGTH ? undefined : highlighter?.tokenizeLines(lines, fileName)),
    [highlighter, text, fileName],
  );
}

export const renderTokens = (tokens: readonly Token[] | undefined, plainText: string) =>
  tokens?.map(({ text, className }, index) =>
    className ? (
      <span key={index} class={className}>
        {text}
      </span>
    ) : (
      text
    ),
  ) ?? plainText;
