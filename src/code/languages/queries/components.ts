import { type ComponentKind, extractComponentCode } from '../component-code.ts';
import type { LanguageQueries } from '../queries.ts';
import { javascriptQueries } from './javascript.ts';

export const createComponentQueries = (kind: ComponentKind): LanguageQueries => ({
  ...javascriptQueries,
  // The variables of a template are in block statements, and are not declarations of the component.
  locals: [...(javascriptQueries.locals ?? []), 'statement_block'],
  preprocess: (text) => extractComponentCode(text, kind),
});
