import type { MarkdownDocument } from '../text/index.ts';
import { CONTRACT_SECTION } from './core-file-templates.ts';
import { findSections, getSectionText, writeSection } from './sections.ts';

const SECTION_NAMES = {
  persona: { title: 'Persona', aliases: /^((your|the|agent) )?(persona|identity)$|^who (you are|i am)$/ },
};

interface Persona {
  /** The text of the Persona section, which `remember {persona}` writes. */
  readonly section: string;
  /** `section`, followed by the rest of README.md except its title and the template's contract. */
  readonly fullText: string;
}

export function readPersona(document: MarkdownDocument): Persona {
  const personaSection = findSections(document, SECTION_NAMES).get('persona');
  const section = getSectionText(document, personaSection);
  const remainingText = personaSection
    ? `${document.getText(document.bodyStartIndex, personaSection.heading)}\n${document.getText(personaSection.end)}`
    : document.getText(document.bodyStartIndex);
  return { section, fullText: `${section}\n${remainingText.replace(CONTRACT_SECTION, '').trim()}`.trim() };
}

export function writePersona(document: MarkdownDocument, text: string): MarkdownDocument {
  const insertionIndex = document.findLineIndex(({ level = 3 }) => level <= 2, document.bodyStartIndex);
  return writeSection(document, SECTION_NAMES, 'persona', text, insertionIndex);
}
