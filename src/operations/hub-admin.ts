import * as z from 'zod';
import { formatHubAudit, formatHubTokens } from '../formatters/index.ts';
import {
  fetchHubAudit,
  HUB_ROLES,
  issueHubToken,
  listHubTokens,
  projectIdSchema,
  revokeHubTokens,
  serveHub,
  userNameSchema,
  writeHubWorker,
} from '../sync/index.ts';
import { defineOperation, toSameJson } from './operation.ts';

const databaseSchema = z
  .string()
  .optional()
  .describe("A `postgres://` URL or a SQLite file. Default: `CTXOS_HUB_DATABASE`, else a file in ctxos's home");
const projectSchema = projectIdSchema
  .optional()
  .describe("The project, on the hub's machine. Default: the connected hub, which requires an admin token");

const hubServeOperation = defineOperation({
  name: 'hub.serve',
  summary: 'Run a hub, and print its URL.',
  input: z.object({
    port: z.int().min(0).max(65_535).default(7311).describe('0 selects a free port'),
    host: z
      .string()
      .default('127.0.0.1')
      .describe('The address to listen on. Any address other than loopback needs an HTTPS proxy'),
    database: databaseSchema,
  }),
  examples: ['hub serve --port 7311', 'hub serve --port 7311 --database postgres://ctxos@localhost/ctxos'],
  effect: 'read',
  keepsRunning: true,
  audience: 'terminal',
  run: ({ host, port, database }) => serveHub(host, port, database),
  format: (url) => url,
  toJson: (url) => ({ url }),
});

const hubTokenOperation = defineOperation({
  name: 'hub.token',
  summary: 'Print a new token. The hub stores only its hash.',
  input: z.object({
    project: projectSchema,
    role: z
      .enum(HUB_ROLES)
      .describe('A reader pulls, a writer also pushes, an admin also manages tokens and reads the audit trail'),
    user: userNameSchema.optional().describe("The token's owner. Default: the system user name"),
    database: databaseSchema,
    sql: z
      .string()
      .optional()
      .describe('For D1: write the SQL that stores the token to this file, and open no database'),
  }),
  examples: [
    'hub token --project shop --role writer --user sam',
    'hub token --project shop --role admin --sql token.sql',
  ],
  effect: 'read',
  audience: 'terminal',
  pathArguments: { sql: 'caller' },
  run: (input, { base }) => issueHubToken(base, input),
  format: ({ token }) => token,
  toJson: toSameJson,
});

const hubTokensOperation = defineOperation({
  name: 'hub.tokens',
  summary: "List a project's tokens.",
  input: z.object({ project: projectSchema, database: databaseSchema }),
  examples: ['hub tokens --project shop'],
  effect: 'read',
  audience: 'terminal',
  run: (input, { base }) => listHubTokens(base, input),
  format: formatHubTokens,
  toJson: toSameJson,
});

const hubRevokeOperation = defineOperation({
  name: 'hub.revoke',
  summary: 'Revoke a token, or all tokens of a user.',
  input: z.object({
    which: z.string().describe('A token id or a user name'),
    project: projectSchema,
    database: databaseSchema,
  }),
  positional: ['which'],
  examples: ['hub revoke sam --project shop'],
  effect: 'read',
  audience: 'terminal',
  run: (input, { base }) => revokeHubTokens(base, input, input.which),
  format: (ids) => `Revoked ${ids.join(', ')}.`,
  toJson: toSameJson,
});

const hubAuditOperation = defineOperation({
  name: 'hub.audit',
  summary: "Show the newest 100 entries of the connected hub's audit trail. Requires an admin token.",
  input: z.object({ before: z.string().default('9999').describe('Only entries before this ISO 8601 time') }),
  examples: ['hub audit'],
  effect: 'read',
  audience: 'people',
  run: ({ before }, { base }) => fetchHubAudit(base, before),
  format: formatHubAudit,
  toJson: toSameJson,
});

const hubWorkerOperation = defineOperation({
  name: 'hub.worker',
  summary: 'Write the hub as a Cloudflare Worker, with its Wrangler configuration and migrations, into a directory.',
  input: z.object({
    folder: z.string().describe('The output directory. Run again after an upgrade; `wrangler.toml` is kept'),
  }),
  positional: ['folder'],
  examples: ['hub worker ctxos-hub'],
  effect: 'read',
  audience: 'terminal',
  pathArguments: { folder: 'caller' },
  run({ folder: outputDirectory }) {
    writeHubWorker(outputDirectory);
    return outputDirectory;
  },
  format: (outputDirectory) => `Wrote ${outputDirectory}. Deploy it from there with Wrangler.`,
  toJson: (outputDirectory) => ({ folder: outputDirectory }),
});

export const hubAdminOperations = [
  hubServeOperation,
  hubTokenOperation,
  hubTokensOperation,
  hubRevokeOperation,
  hubAuditOperation,
  hubWorkerOperation,
];
