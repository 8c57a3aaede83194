import './code.css';
import type { ComponentChildren } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';

const SCROLL_MARGIN_PX = 60;

interface ScrollRegionProps {
  label: string;
  /** When it changes, the region scrolls to its first `.selected` line, or else to its top. */
  scrollKey?: string;
  children: ComponentChildren;
}

/** A scrollable, focusable box of numbered lines. */
export function ScrollRegion({ label, scrollKey, children }: ScrollRegionProps) {
  const region = useRef<HTMLElement>(null);
  useLayoutEffect(() => {
    const { current: element } = region;
    if (!element) return;
    const lines = [...element.querySelectorAll<HTMLElement>('.selected')];
    const [first, last] = [lines[0], lines.at(-1)];
    const isVisible =
      first &&
      last &&
      first.offsetTop >= element.scrollTop &&
      last.offsetTop + last.offsetHeight <= element.scrollTop + element.clientHeight;
    if (!isVisible) element.scrollTop = first ? first.offsetTop - SCROLL_MARGIN_PX : 0;
  }, [scrollKey]);
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a scrollable region must be reachable by keyboard.
    <section ref={region} class="code" aria-label={label} tabIndex={0}>
      <div class="code-lines">{children}</div>
    </section>
  );
}
