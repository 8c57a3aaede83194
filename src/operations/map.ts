import * as z from 'zod';
import { formatMapCheck, formatMapDerivation, formatMapExport, formatMapOverview } from '../formatters/index.ts';
import { checkMap, deriveMap, exportMap, getMapOverview, LINK_FILTERS, MAP_EXPORT_FORMATS } from '../map/index.ts';
import { recordSyncRemovals } from '../sync/index.ts';
import { defineOperation } from './operation.ts';
import { mapBudgetSchema } from './schemas/map-fields.ts';

const linkFilterSchema = z
  .enum(LINK_FILTERS)
  .default('main')
  .describe('Which links are drawn. `main`: manual links, and the highest-weight derived links between chains');

export const operations = [
  defineOperation({
    name: 'map.derive',
    summary: 'Build or refresh the map from directories, manifests and imports. Manual edits are preserved.',
    input: z.object({}),
    examples: ['map derive'],
    effect: 'write',
    run: (_input, context) =>
      deriveMap(context, (ids) =>
        recordSyncRemovals(
          context.base,
          ids.map((id) => `record/${id}`),
        ),
      ),
    format: formatMapDerivation,
    toJson: ({ counts }) => counts,
  }),
  defineOperation({
    name: 'map.show',
    summary: 'Show the chains with their blocks, and the main links.',
    input: z.object({
      links: linkFilterSchema,
      layout: z.boolean().optional().describe('Include the geometry of the metro map in the --json output'),
      budget: mapBudgetSchema,
    }),
    examples: ['map show', 'map show --json --layout'],
    effect: 'read',
    run: (input, context) => getMapOverview(context, input),
    format: formatMapOverview,
    toJson: ({ blocks, chains, links, layout }) => ({ blocks, chains, links, layout }),
  }),
  defineOperation({
    name: 'map.check',
    summary: 'Update anchors whose code was moved outside ctxos, and report those that are lost.',
    input: z.object({ budget: mapBudgetSchema }),
    examples: ['map check'],
    effect: 'write',
    run: (_input, context) => checkMap(context),
    format: formatMapCheck,
    toJson: ({ reports, conflicts }) => ({
      blocks: reports.map(({ id, name, moved, lost }) => ({ id, name, moved, lost })),
      clashes: conflicts,
    }),
    hasFailed: ({ hasLostAnchors }) => hasLostAnchors,
  }),
  defineOperation({
    name: 'map.export',
    summary: 'Render the map as Mermaid or SVG.',
    input: z.object({
      format: z
        .enum(MAP_EXPORT_FORMATS)
        .optional()
        .describe('Default: `svg` for a file that ends in .svg, else `mermaid`'),
      file: z.string().optional().describe('The output path, inside the base. Default: return it in the reply'),
      links: linkFilterSchema,
    }),
    positional: ['format', 'file'],
    examples: ['map export mermaid', 'map export svg docs/map.svg'],
    effect: 'read',
    run: (input, context) => exportMap(context, input),
    format: formatMapExport,
    toJson: (result) => ('content' in result ? result : { format: result.format, path: result.path }),
  }),
];
