import { FONT_FAMILY, FONT_SIZE } from './layout/text.ts';

/** Embedded in an exported SVG. The app adopts it as a style sheet, because its CSP forbids inline styles. */
export const MAP_STYLE = `.metro{--map-background:#fff;--map-foreground:#1b2028;font:${FONT_SIZE}px ${FONT_FAMILY}}
@media(prefers-color-scheme:dark){.metro{--map-background:#11151c;--map-foreground:#e8ecf2}}
.metro .paper{fill:#fff;fill:var(--map-background)}.metro text{fill:#1b2028;fill:var(--map-foreground)}
.line,.route,.casing{fill:none;stroke-linejoin:round}.line{stroke-width:7}.route{stroke-width:2}.passage{stroke-width:6}
.casing{stroke:#fff;stroke:var(--map-background)}.ink{stroke:#1b2028;stroke:var(--map-foreground)}
.stop{stroke-width:3}.strong{font-weight:700}.metro .badge{fill:#fff;font-weight:700;text-anchor:middle}`;
