import { TYPE_TEMPLATES } from '../memory/index.ts';
import { MarkdownDocument } from '../text/index.ts';
import { CORE_FILE_TEMPLATES } from './core-file-templates.ts';
import { withDigest } from './memory-file.ts';

const TEMPLATES_BY_PATH = new Map(Object.entries({ ...CORE_FILE_TEMPLATES, ...TYPE_TEMPLATES }));

/** Returns whether `text` equals the template of the store file `path`, ignoring the generated digest. */
export function isUnmodifiedTemplate(path: string, text: string): boolean {
  const template = TEMPLATES_BY_PATH.get(path);
  return (
    template !== undefined &&
    withDigest(MarkdownDocument.fromText(text), []).raw.trim() === MarkdownDocument.fromText(template).raw.trim()
  );
}
