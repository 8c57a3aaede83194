// Resolution and hashing of the links from memories, blocks and documents to code.

export { type Anchor, formatAnchor, parseAnchor } from './anchor.ts';
export { getCodeView, recordAnchorMoves } from './code-view.ts';
export { type AnchorPathMatcher, compileAnchorGlob, createAnchorPathMatcher } from './match.ts';
export {
  type AnchorResolution,
  applyAnchorMove,
  getUnqualifiedName,
  hashAnchor,
  hasSameContentHash,
  isGlobPattern,
  resolveAnchor,
} from './resolve.ts';
export { createAnchors } from './target-resolution.ts';
