import { mkdirSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import { CtxosError, resolveContainedPath, writeAtomic } from '../platform/index.ts';
import { readText } from '../text/index.ts';
import type { OperationContext } from '../workspace/index.ts';
import { NO_MAP_MESSAGE } from './format.ts';
import { readGraph } from './graph-file.ts';
import { computeLayout } from './layout/layout.ts';
import { renderMapMermaid } from './mermaid.ts';
import { buildMapNetwork, type LinkFilter } from './network.ts';
import { renderMapSvg } from './svg.ts';

export const MAP_EXPORT_FORMATS = ['mermaid', 'svg'] as const;
type MapExportFormat = (typeof MAP_EXPORT_FORMATS)[number];

const MAP_EXPORT_PATTERN = /^(<svg [^>]*>\r?\n<title>Map of |flowchart LR\r?\n {2}(subgraph c|b)\d)/;
const MAX_MCP_REPLY_BYTES = 8000;

interface MapExportRequest {
  readonly format?: MapExportFormat | undefined;
  /** The output path. If it is undefined, the content is returned instead. */
  readonly file?: string | undefined;
  readonly links: LinkFilter;
}

export type MapExport =
  | { readonly format: MapExportFormat; readonly content: string }
  | {
      readonly format: MapExportFormat;
      readonly path: string;
      readonly blockCount: number;
      readonly linkCount: number;
    };

/** Returns the path relative to the base. The write cannot be undone, so it overwrites only a previous export. */
async function writeMapExport(context: OperationContext, file: string, content: string): Promise<string> {
  const { base, caller, cwd, writable } = context;
  if (!writable)
    throw new CtxosError('read_only_base', `${base.root} is read-only: it is not this server's base. Omit \`file\`.`);
  const { path, absolute } = resolveContainedPath(base.root, caller.via === 'cli' ? resolve(cwd, file) : file);
  await context.services.assertStoreFileAccess(context, absolute, 'write');
  const existingContent = readText(absolute);
  if (existingContent && !MAP_EXPORT_PATTERN.test(existingContent))
    throw new CtxosError('exists', `${path} exists and is not a map export. Pass another \`file\`.`);
  mkdirSync(dirname(absolute), { recursive: true });
  writeAtomic(absolute, content);
  return path;
}

export async function exportMap(context: OperationContext, request: MapExportRequest): Promise<MapExport> {
  const { file, format = file?.toLowerCase().endsWith('.svg') ? 'svg' : 'mermaid' } = request;
  const graph = readGraph(context.base);
  const blockCount = graph.list('block').length;
  if (blockCount === 0) throw new CtxosError('no_map', NO_MAP_MESSAGE);
  const network = buildMapNetwork(graph, request.links);
  const content =
    format === 'svg'
      ? renderMapSvg(graph, computeLayout(network), `Map of ${basename(context.base.mainRoot)}`)
      : renderMapMermaid(graph, network);
  if (file)
    return { format, path: await writeMapExport(context, file, content), blockCount, linkCount: network.links.length };
  const byteLength = Buffer.byteLength(content);
  if (context.caller.via === 'mcp' && byteLength > MAX_MCP_REPLY_BYTES)
    throw new CtxosError(
      'too_large',
      `The export is ${Math.ceil(byteLength / 1000)} KB, over the ${MAX_MCP_REPLY_BYTES / 1000} KB reply limit. Pass \`file\` to write it to disk.`,
    );
  return { format, content };
}
