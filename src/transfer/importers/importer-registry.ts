import { basicMemoryImporter } from './basic-memory.ts';
import { chatgptImporter } from './chatgpt.ts';
import { claudeImporter } from './claude.ts';
import { claudeMemoryImporter } from './claude-memory.ts';
import { clineImporter } from './cline.ts';
import type { Importer } from './importer.ts';
import { lettaImporter } from './letta.ts';
import { markdownImporter } from './markdown.ts';
import { mem0Importer } from './mem0.ts';
import { memoryServerImporter } from './memory-server.ts';
import { neutralImporter } from './neutral.ts';
import { openKnowledgeImporter } from './open-knowledge.ts';
import { opencodeImporter } from './opencode.ts';
import { rulesImporter } from './rules.ts';
import { serenaImporter } from './serena.ts';
import { TRANSCRIPT_IMPORTERS } from './transcripts.ts';

/** The first importer that recognises a file reads it. */
export const IMPORTERS: readonly Importer[] = [
  rulesImporter,
  serenaImporter,
  clineImporter,
  lettaImporter,
  opencodeImporter,
  chatgptImporter,
  claudeImporter,
  neutralImporter,
  ...TRANSCRIPT_IMPORTERS,
  memoryServerImporter,
  mem0Importer,
  claudeMemoryImporter,
  basicMemoryImporter,
  openKnowledgeImporter,
  markdownImporter,
];
