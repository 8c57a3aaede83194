import { isInComponentScript } from './component-code.ts';
import { findJsonSyntaxErrors } from './json-errors.ts';
import { parseMarkdownSections } from './markdown.ts';
import { addCellDeclarations } from './notebook.ts';
import type { ParseResult } from './parse-result.ts';
import { parseWithGrammar } from './parse-with-grammar.ts';
import { detectGrammar, detectLanguage } from './registry.ts';
import { findGrammarErrors, type SyntaxDiagnostic } from './syntax-errors.ts';

/**
 * Returns undefined if the language of `path` is unsupported, or if `text` exceeds the parser's size limit or timeout.
 */
export async function parseSource(path: string, text: string): Promise<ParseResult | undefined> {
  const language = detectLanguage(path, text);
  if (!language) return undefined;
  if (language === 'markdown') return parseMarkdownSections(text);
  const result = await parseWithGrammar(language, text);
  return result && language === 'notebook'
    ? { ...result, declarations: addCellDeclarations(text, result.declarations) }
    : result;
}

/** A grammar that lags its language reports errors in valid code, so compare the results before and after an edit. */
export async function findSyntaxErrors(path: string, text: string): Promise<SyntaxDiagnostic[]> {
  const grammar = detectGrammar(path, text);
  // The code for a template is generated, so an error in it need not be the author's.
  if (grammar === 'vue' || grammar === 'svelte' || grammar === 'astro')
    return findGrammarErrors(grammar, text, (offset) => isInComponentScript(text, offset));
  if (grammar) return findGrammarErrors(grammar, text);
  return /\.jsonc?$/i.test(path) ? findJsonSyntaxErrors(path, text) : [];
}
