// Renders Markdown to sanitized DOM nodes. It is a separate chunk, loaded when Markdown is first shown.
import DOMPurify from 'dompurify';
import { marked } from 'marked';
import { callAction } from './api.ts';
import { loadHighlighter } from './code/highlighting.tsx';
import { buildCodeHash, isMarkdownPath, parseLineRange } from './links.ts';
import { buildRouteHash, decodeUrlComponent } from './state.ts';

// An allowlist, so that Markdown cannot load resources or submit forms. `id`, `name` and `class` are read, then removed.
const SANITIZER_OPTIONS = {
  ALLOWED_TAGS:
    'a b blockquote br code dd del details div dl dt em h1 h2 h3 h4 h5 h6 hr i img kbd li ol p pre s span strong sub summary sup table tbody td th thead tr ul'.split(
      ' ',
    ),
  ALLOWED_ATTR: 'href src alt title align width height colspan rowspan start open name id class'.split(' '),
  ALLOW_DATA_ATTR: false,
  ALLOW_ARIA_ATTR: false,
  SANITIZE_NAMED_PROPS: true,
  RETURN_DOM_FRAGMENT: true as const,
};
const PROJECT_ORIGIN = 'https://base.invalid';

marked.use({ renderer: { checkbox: ({ checked }) => (checked ? '☑ ' : '☐ ') } });

const toHeadingSlug = (text: string) =>
  text
    .toLowerCase()
    .trim()
    .replace(/[^\p{L}\p{M}\p{N} _-]/gu, '')
    .replaceAll(' ', '-');

const normalizeAnchor = (anchor: string) => anchor.toLowerCase().replace(/^user-content-/, '');

/** Resolves `link` against `sourcePath`. Returns undefined if its target is outside the project. */
function resolveProjectLink(link: string, sourcePath: string): { path: string; fragment: string } | undefined {
  const origin = `${PROJECT_ORIGIN}/${sourcePath.split('/').map(encodeURIComponent).join('/')}`;
  const url = URL.canParse(link, origin) ? new URL(link, origin) : undefined;
  return url?.origin === PROJECT_ORIGIN
    ? { path: decodeUrlComponent(url.pathname.slice(1)) || '.', fragment: decodeUrlComponent(url.hash.slice(1)) }
    : undefined;
}

/** Sets `data-anchors` on each link target: its `id`, its `name`, and a heading's slug, numbered if it repeats. */
function markAnchors(content: DocumentFragment): void {
  const slugCounts = new Map<string, number>();
  for (const element of content.querySelectorAll<HTMLElement>('h1,h2,h3,h4,h5,h6,[id],[name]')) {
    const anchors = [element.getAttribute('id'), element.getAttribute('name')];
    if (element instanceof HTMLHeadingElement) {
      const slug = toHeadingSlug(element.textContent);
      const count = slugCounts.get(slug) ?? 0;
      slugCounts.set(slug, count + 1);
      anchors.push(count > 0 ? `${slug}-${count}` : slug);
    }
    element.dataset.anchors = anchors.flatMap((anchor) => (anchor ? normalizeAnchor(anchor) : [])).join('\n');
    for (const name of ['id', 'name']) element.removeAttribute(name);
  }
}

/** Scrolls to `anchor` and focuses it. An unknown `top`, or an empty anchor, is the start of the document. */
export function scrollToAnchor(root: HTMLElement, anchor: string): void {
  const name = normalizeAnchor(anchor);
  const target =
    [...root.querySelectorAll<HTMLElement>('[data-anchors]')].find(({ dataset }) =>
      dataset.anchors?.split('\n').includes(name),
    ) ?? (['', 'top', 'readme'].includes(name) ? root : undefined);
  if (!target) return;
  target.closest('details')?.setAttribute('open', '');
  target.tabIndex = -1;
  target.focus({ preventScroll: true });
  target.scrollIntoView();
}

/** Prepends a slash to each relative link or image path whose first segment is not `.`, `..` or in `siblingNames`. */
function markRootPaths(content: DocumentFragment, siblingNames: readonly string[]): void {
  const relativeSegments = new Set(['.', '..', ...siblingNames]);
  for (const element of content.querySelectorAll('a[href], img[src]')) {
    const attribute = element.matches('a') ? 'href' : 'src';
    const url = element.getAttribute(attribute) ?? '';
    const [firstSegment] = url.split(/[/?#]/);
    if (firstSegment && !URL.canParse(url) && !relativeSegments.has(decodeUrlComponent(firstSegment)))
      element.setAttribute(attribute, `/${url}`);
  }
}

function rewriteLink(link: Element, sourcePath: string, root: HTMLElement): void {
  const href = link.getAttribute('href') ?? '';
  const target = resolveProjectLink(href, sourcePath);
  if (!target) return void Object.assign(link, { target: '_blank', rel: 'noreferrer' });
  const { path, fragment } = target;
  const range = parseLineRange(fragment);
  const isRendered = isMarkdownPath(path) && !range;
  link.setAttribute(
    'href',
    isRendered
      ? buildRouteHash('knowledge', 'file', path, fragment)
      : buildCodeHash(path, range?.firstLine, range?.lastLine),
  );
  if (range || !(href.startsWith('#') || path === sourcePath)) return;
  link.addEventListener('click', (event) => {
    event.preventDefault();
    scrollToAnchor(root, fragment);
  });
}

/** Loads a project image, and replaces any other with a placeholder. Resolves when its size is known. */
async function loadImage(image: HTMLImageElement, sourcePath: string): Promise<void> {
  const source = image.getAttribute('src') ?? '';
  if (!image.hasAttribute('alt')) image.alt = source.startsWith('data:') ? '' : (source.split('/').at(-1) ?? '');
  if (source.startsWith('data:image/')) return;
  image.removeAttribute('src');
  const path = resolveProjectLink(source, sourcePath)?.path;
  const response = path && (await callAction('screen.image', { path }).catch(() => undefined));
  if (response) {
    image.src = response.data;
    return image.decode().catch(() => {});
  }
  const placeholder = { className: 'tag', textContent: image.alt || 'image', title: `Not loaded: ${source}` };
  image.replaceWith(Object.assign(document.createElement('span'), placeholder));
}

async function highlightCodeBlock(code: Element, language: string): Promise<void> {
  const tokenLines = (await loadHighlighter()).tokenizeLines(code.textContent.split('\n'), language);
  const nodes = tokenLines?.flatMap((tokens) => [
    '\n',
    ...tokens.map(({ text, className }) =>
      Object.assign(document.createElement('span'), { textContent: text, className }),
    ),
  ]);
  if (nodes) code.replaceChildren(...nodes.slice(1));
}

/**
 * Renders `text` into `root`, and resolves when its images have loaded. Links and images are rewritten while the
 * fragment belongs to an inert document, so the original URLs never load. If `siblingNames` lists the entries of
 * the directory of `sourcePath`, a path that starts with none of them is resolved against the base's root.
 */
export function renderMarkdown(
  text: string,
  sourcePath: string,
  root: HTMLElement,
  siblingNames?: readonly string[],
): Promise<unknown> {
  const content = DOMPurify.sanitize(marked.parse(text, { async: false }), SANITIZER_OPTIONS) ?? new DocumentFragment();
  markAnchors(content);
  if (siblingNames) markRootPaths(content, siblingNames);
  for (const element of content.querySelectorAll('[class]')) {
    const [, language] = /^language-(\S+)$/.exec(element.className) ?? [];
    element.removeAttribute('class');
    if (language && element.matches('pre > code')) highlightCodeBlock(element, language).catch(console.error);
  }
  for (const block of content.querySelectorAll('pre')) block.tabIndex = 0;
  for (const link of content.querySelectorAll('a[href]')) rewriteLink(link, sourcePath, root);
  const imageLoads = [...content.querySelectorAll('img')].map((image) => loadImage(image, sourcePath));
  root.replaceChildren(content);
  return Promise.all(imageLoads);
}
