import * as z from 'zod';
import { formatHubConnection, formatPersonalLink, toSyncJson } from '../formatters/index.ts';
import { connectHub, disconnectHub, joinMachine, linkMachine, projectIdSchema, unlinkMachine } from '../sync/index.ts';
import { hubAdminOperations } from './hub-admin.ts';
import { defineOperation } from './operation.ts';
import { intoDirectorySchema } from './schemas/into-directory.ts';

const hubConnectOperation = defineOperation({
  name: 'hub.connect',
  summary: 'Share this base through a hub. With no URL, switch back to the one that a person connected.',
  input: z.object({
    url: z
      .string()
      .optional()
      .describe('HTTPS, or HTTP on loopback. The token comes from a prompt or `CTXOS_HUB_TOKEN`'),
    project: projectIdSchema.optional().describe("The project's id on the hub"),
  }),
  positional: ['url'],
  examples: ['hub connect https://hub.example.com --project shop', 'hub connect'],
  effect: 'write',
  run: connectHub,
  format: formatHubConnection,
  toJson: ({ url, project, sync }) => ({ mode: 'shared' as const, url, project, sync: sync && toSyncJson(sync) }),
});

const hubDisconnectOperation = defineOperation({
  name: 'hub.disconnect',
  summary: 'Switch to local mode. Local data is kept, and later changes are pushed after hub.connect.',
  input: z.object({
    remove: z.boolean().optional().describe('Also delete the token, so that only a person can connect again'),
  }),
  examples: ['hub disconnect', 'hub disconnect --remove'],
  effect: 'write',
  run: ({ remove }, context) => disconnectHub(context, remove),
  format: ({ isLinked }) =>
    isLinked
      ? 'Local mode: nothing goes to the team. Your own machines stay linked until `ctxos hub unlink`, but shared items may wait for `ctxos hub connect`: `ctxos sync` counts them.'
      : 'Local mode: nothing leaves this machine.',
  toJson: () => ({ mode: 'local' as const }),
});

const hubLinkOperation = defineOperation({
  name: 'hub.link',
  summary: 'Sync all your bases and your vault with your own machines, encrypted, and print the code that joins one.',
  input: z.object({
    url: z.string().optional().describe("Default: this base's hub. The token comes from a prompt or `CTXOS_HUB_TOKEN`"),
    project: projectIdSchema.optional().describe('A project in which you are a writer. It receives nothing'),
  }),
  positional: ['url'],
  examples: ['hub link', 'hub link https://hub.example.com --project shop'],
  effect: 'write',
  audience: 'terminal',
  run: linkMachine,
  format: formatPersonalLink,
  toJson: ({ url, code, baseCount, sync }) => ({ url, code, bases: baseCount, sync: toSyncJson(sync) }),
});

const hubJoinOperation = defineOperation({
  name: 'hub.join',
  summary: 'Link this machine with your others, and fetch all your bases and your vault.',
  input: z.object({
    url: z.string().describe('The code that `hub link` printed comes from a prompt or `CTXOS_JOIN_CODE`'),
    into: intoDirectorySchema,
  }),
  positional: ['url'],
  examples: ['hub join https://hub.example.com', 'hub join https://hub.example.com --into ~/work'],
  effect: 'write',
  audience: 'terminal',
  pathArguments: { into: 'caller' },
  run: joinMachine,
  format: formatPersonalLink,
  toJson: ({ url, baseCount, sync }) => ({ url, bases: baseCount, sync: toSyncJson(sync) }),
});

const hubUnlinkOperation = defineOperation({
  name: 'hub.unlink',
  summary: 'Stop syncing with your other machines. Local data is kept.',
  input: z.object({
    erase: z
      .boolean()
      .default(false)
      .describe('Also delete your personal space from the hub, which unlinks every machine'),
  }),
  examples: ['hub unlink', 'hub unlink --erase'],
  effect: 'write',
  audience: 'terminal',
  run: ({ erase }, context) => unlinkMachine(context, erase),
  format: (_, { erase }) =>
    erase ? 'Unlinked. Your personal space is deleted from the hub.' : 'Unlinked this machine.',
});

export const operations = [
  hubConnectOperation,
  hubDisconnectOperation,
  hubLinkOperation,
  hubJoinOperation,
  hubUnlinkOperation,
  ...hubAdminOperations,
];
