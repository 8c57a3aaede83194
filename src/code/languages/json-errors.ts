import type { SyntaxDiagnostic } from './syntax-errors.ts';

/** Files whose format allows comments and trailing commas. */
const JSONC_PATH = /\.jsonc$|(^|\/)([jt]sconfig[^/]*|\.?devcontainer|\.eslintrc|\.vscode\/[^/]+)\.json$/i;

export async function findJsonSyntaxErrors(path: string, text: string): Promise<SyntaxDiagnostic[]> {
  const { printParseErrorCode, visit } = await import('jsonc-parser');
  const errors: SyntaxDiagnostic[] = [];
  const isJsonc = JSONC_PATH.test(path);
  try {
    visit(
      text,
      {
        onError(code, _offset, _length, line, column) {
          const message = printParseErrorCode(code).replace(/\B(?=[A-Z])/g, ' ');
          errors.push({ line: line + 1, column: column + 1, message: message.toLowerCase() });
        },
      },
      { disallowComments: !isJsonc, allowTrailingComma: isJsonc, allowEmptyContent: true },
    );
  } catch (error) {
    // The parser is recursive. On a stack overflow, return the errors found so far.
    if (!(error instanceof RangeError)) throw error;
  }
  return errors;
}
