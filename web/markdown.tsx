import './markdown.css';
import { useEffect, useRef } from 'preact/hooks';
import { getErrorMessage, showError } from './state.ts';

const loadRenderer = () => import('./markdown-renderer.ts');

interface MarkdownProps {
  text: string;
  sourcePath?: string;
  /** The entries of the directory of `sourcePath`. If set, any other path is resolved against the base's root. */
  siblingNames?: readonly string[] | undefined;
  heading?: string;
}

/** Renders `text`, scrolled to the anchor `heading`. Relative links are resolved against `sourcePath`, its file's path. */
export function Markdown({ text, sourcePath = '', siblingNames, heading }: MarkdownProps) {
  const root = useRef<HTMLDivElement>(null);
  const rendering = useRef<Promise<unknown>>(Promise.resolve());
  useEffect(() => {
    let isCurrent = true;
    rendering.current = loadRenderer()
      .then(
        ({ renderMarkdown }) =>
          isCurrent && root.current && renderMarkdown(text, sourcePath, root.current, siblingNames),
      )
      .catch((error) => showError(getErrorMessage(error)));
    return () => {
      isCurrent = false;
    };
  }, [text, sourcePath, siblingNames?.join('/')]);
  function scrollToHeading() {
    if (!heading) return;
    rendering.current
      .then(loadRenderer)
      .then(({ scrollToAnchor }) => root.current && scrollToAnchor(root.current, heading), console.error);
  }
  useEffect(scrollToHeading, [sourcePath, heading]);
  // A link to the current route fires no `hashchange`.
  const handleClick = ({ target }: Event) =>
    (target as Element).closest('a')?.href === location.href && scrollToHeading();
  // biome-ignore lint/a11y: the handler receives the clicks of links, which the keyboard activates too.
  return <div ref={root} class="markdown" onClick={handleClick} />;
}
