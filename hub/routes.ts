import { type Context, Hono } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { every } from 'hono/combine';
import { createMiddleware } from 'hono/factory';
import { HTTPException } from 'hono/http-exception';
import * as z from 'zod';
import { SYNC_LIMITS } from '../src/sync/limits.ts';
import {
  blobHashSchema,
  type HubRole,
  personalProjectIdSchema,
  personalSpaceRequestSchema,
  projectIdSchema,
  pullRequestSchema,
  pushRequestSchema,
  revocationRequestSchema,
  tokenRequestSchema,
} from '../src/sync/protocol.ts';
import { listAuditEntries } from './audit.ts';
import { getBlobPart, putBlobPart } from './blobs.ts';
import { createHttpError, parseRequestValue } from './errors.ts';
import { applyPush, readPage } from './items.ts';
import { authenticateSpaceRequest, createPersonalSpace, deletePersonalSpace } from './personal-spaces.ts';
import { countPoll, countRequest } from './rate-limit.ts';
import { authenticateTeamRequest, repeatRevocations, revokeAndLogTokens } from './revocations.ts';
import type { HubStorage } from './storage.ts';
import { type AuthenticatedMember, assertRole, issueToken, listTokens } from './tokens.ts';

type Env = { Variables: { member: AuthenticatedMember } };

const createIntegerSchema = (maxValue: number) => z.coerce.number().int().min(0).max(maxValue);
const partParamsSchema = z.object({
  id: z.string().regex(/^\w{1,40}$/),
  hash: blobHashSchema,
  part: createIntegerSchema(SYNC_LIMITS.parts - 1),
});
const partBodySchema = z.object({
  base64: z
    .string()
    .max(Math.ceil(SYNC_LIMITS.partBytes / 3) * 4)
    .regex(/^[\w+/=]*$/),
});
const shortTextSchema = z.string().regex(/^\P{Cc}{1,64}$/u);

const parseJsonBody = async <T>(context: Context<Env>, schema: z.ZodType<T>) =>
  parseRequestValue(schema, await context.req.json().catch(() => undefined));

const isSpaceRequest = ({ req }: Context<Env>) => req.param('project')?.startsWith('~') === true;

function parsePartKey({ req, var: { member } }: Context<Env>) {
  const { id, ...partParams } = parseRequestValue(partParamsSchema, req.param());
  return { project: member.project, key: `memory/${id}`, ...partParams };
}

const bodySizeLimit = bodyLimit({
  maxSize: SYNC_LIMITS.requestBytes,
  async onError({ req }) {
    // Drains the request body: a client that is disconnected during its upload cannot read the error response.
    if (Number(req.header('content-length')) < 4 * SYNC_LIMITS.requestBytes)
      await req.raw.body?.pipeTo(new WritableStream());
    throw createHttpError(413, 'too_large', `The request body exceeds ${SYNC_LIMITS.requestBytes / 2 ** 20} MB.`);
  },
});

/** Creates the hub's HTTP app. It is stateless, so any number of instances can share a database. */
export function createHubApp(storage: HubStorage) {
  const authenticate = createMiddleware<Env>(async (context, next) => {
    const project = parseRequestValue(
      isSpaceRequest(context) ? personalProjectIdSchema : projectIdSchema,
      context.req.param('project'),
    );
    const authenticateMember = isSpaceRequest(context) ? authenticateSpaceRequest : authenticateTeamRequest;
    context.set('member', await authenticateMember(storage, context.req.header('authorization'), project));
    await next();
  });
  const requireRole = (role: HubRole) =>
    every(
      authenticate,
      createMiddleware<Env>(async ({ var: { member } }, next) => {
        await countRequest(storage, member);
        await assertRole(storage, member, role);
        await next();
      }),
      bodySizeLimit,
    );
  const app = new Hono<Env>();
  app
    .basePath('/v1/projects/:project')
    .get('/changes', authenticate, async (c) => {
      countPoll(c.var.member);
      return c.json(await readPage(storage, c.var.member, parseRequestValue(pullRequestSchema, c.req.query())));
    })
    .post('/changes', requireRole('writer'), async (c) =>
      c.json(await applyPush(storage, c.var.member, await parseJsonBody(c, pushRequestSchema))),
    )
    .get('/blobs/:id/:hash/:part', requireRole('reader'), async (c) =>
      c.json({ base64: await getBlobPart(storage, parsePartKey(c)) }),
    )
    .put('/blobs/:id/:hash/:part', requireRole('writer'), async (c) => {
      await putBlobPart(storage, parsePartKey(c), (await parseJsonBody(c, partBodySchema)).base64);
      return c.json({});
    })
    .post('/revocations', requireRole('reader'), async (c) =>
      c.json(
        await repeatRevocations(storage, c.var.member, (await parseJsonBody(c, revocationRequestSchema)).revocations),
      ),
    )
    .post('/space', requireRole('writer'), async (c) => {
      if (isSpaceRequest(c)) throw createHttpError(403, 'wrong_role', 'A personal space cannot sponsor another.');
      await createPersonalSpace(storage, c.var.member, (await parseJsonBody(c, personalSpaceRequestSchema)).token);
      return c.json({});
    })
    .delete('/space', requireRole('writer'), async (c) => {
      if (!isSpaceRequest(c))
        throw createHttpError(403, 'wrong_role', "Only a personal space's own token can delete it.");
      await deletePersonalSpace(storage, c.var.member);
      return c.json({});
    })
    .get('/audit', requireRole('admin'), async (c) =>
      c.json(
        await listAuditEntries(
          storage,
          c.var.member.project,
          parseRequestValue(shortTextSchema.optional(), c.req.query('before')),
        ),
      ),
    )
    .get('/tokens', requireRole('admin'), async (c) => c.json(await listTokens(storage, c.var.member.project)))
    .post('/tokens', requireRole('admin'), async (c) => {
      const { user, role } = await parseJsonBody(c, tokenRequestSchema);
      return c.json(await issueToken(storage, c.var.member, user, role));
    })
    .delete('/tokens/:which', requireRole('admin'), async (c) =>
      c.json(await revokeAndLogTokens(storage, c.var.member, parseRequestValue(shortTextSchema, c.req.param('which')))),
    );
  app.notFound(() => createHttpError(404, 'not_found', 'This ctxos hub has no such route.').getResponse());
  app.onError((error) => {
    if (error instanceof HTTPException) return error.getResponse();
    console.error(`ctxos hub: ${error.message}`);
    // Only D1 is migrated by hand, and its errors have no code.
    if (/no such column|has no column named/.test(error.message))
      return createHttpError(
        500,
        'hub_failed',
        "The hub's database is not migrated. Its operator must run `wrangler d1 migrations apply`.",
      ).getResponse();
    return createHttpError(500, 'hub_failed', "The hub's database failed. See the hub's log.").getResponse();
  });
  return app;
}
