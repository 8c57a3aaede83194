import { randomBytes, randomUUID } from 'node:crypto';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { computeSha256 } from '../src/platform/ids.ts';
import { SYNC_LIMITS } from '../src/sync/limits.ts';
import { toPersonalSpaceId } from '../src/sync/protocol.ts';
import { createMember, HUB_FACTORIES } from '../test/support/hub.ts';
import { createHubApp } from './routes.ts';

const BLOB_ROUTE = `blobs/m_abcd/${'0'.repeat(64)}/0`;
const ROUTES = [
  ['GET', 'changes', 'reader'],
  ['POST', 'changes', 'writer'],
  ['GET', BLOB_ROUTE, 'reader'],
  ['PUT', BLOB_ROUTE, 'writer'],
  ['POST', 'revocations', 'reader'],
  ['POST', 'space', 'writer'],
  ['DELETE', 'space', 'writer'],
  ['GET', 'audit', 'admin'],
  ['GET', 'tokens', 'admin'],
  ['POST', 'tokens', 'admin'],
  ['DELETE', 'tokens/nobody', 'admin'],
];
const createLiveChange = (key, body, parent = 0) => ({ key, body, parent, state: 'live' });

test('the table of routes above is complete', () => {
  expect(new Set(createHubApp({}).routes.map(({ method, path }) => method + path)).size).toBe(ROUTES.length);
});

describe.each(Object.keys(HUB_FACTORIES))('on %s', (name) => {
  let hub;
  beforeAll(async () => {
    hub = await HUB_FACTORIES[name]();
  });
  afterAll(() => hub.stop());

  async function createProject() {
    const id = randomUUID();
    const adminToken = await hub.token(id, 'admin', 'lead');
    const call = async (token, method, route, body) => {
      const response = await fetch(`${hub.url}/v1/projects/${id}/${route}`, {
        method,
        headers: token ? { authorization: `Bearer ${token}` } : {},
        body: method === 'GET' ? undefined : JSON.stringify(body),
      });
      return { status: response.status, body: await response.json() };
    };
    return {
      id,
      admin: adminToken,
      call,
      issue: async (role, user) => (await call(adminToken, 'POST', 'tokens', { role, user })).body.token,
      push: (changes, pushId = randomUUID(), token = adminToken) =>
        call(token, 'POST', 'changes', { id: pushId, changes }),
      pull: async (after = 0) => (await call(adminToken, 'GET', `changes?after=${after}`)).body,
    };
  }

  test("every route rejects a missing, revoked, wrong-role or other project's token", async () => {
    const [project, otherProject] = [await createProject(), await createProject()];
    const revokedToken = await project.issue('admin', 'leaver');
    expect((await project.call(revokedToken, 'GET', 'changes')).status).toBe(200);
    await project.call(project.admin, 'DELETE', 'tokens/leaver');
    const insufficientTokens = {
      writer: await project.issue('reader', 'one'),
      admin: await project.issue('writer', 'two'),
    };
    for (const [method, route, role] of ROUTES) {
      const getStatus = async (token) => (await project.call(token, method, route, {})).status;
      expect([await getStatus(), await getStatus(revokedToken), await getStatus(otherProject.admin)], route).toEqual([
        401, 401, 401,
      ]);
      if (insufficientTokens[role]) expect(await getStatus(insufficientTokens[role]), route).toBe(403);
      // Only a personal space's own token can delete it.
      expect(method === 'DELETE' && route === 'space' ? [403] : [200, 400, 404], route).toContain(
        await getStatus(project.admin),
      );
    }
  });

  test('a personal space opens only to its own token, on every route, while its sponsor is a member', async () => {
    const project = await createProject();
    const [token, memberToken] = [randomBytes(32).toString('hex'), await project.issue('writer', 'one')];
    await project.call(memberToken, 'POST', 'space', { token });
    const spaceId = toPersonalSpaceId(computeSha256(`space ${token}`));
    const call = (bearer, method, route, body = {}) => project.call(bearer, method, `../${spaceId}/${route}`, body);
    await call(token, 'POST', 'changes', { id: randomUUID(), changes: [createLiveChange('sealed/a', 'private')] });
    for (const [method, route, role] of ROUTES) {
      for (const otherToken of [project.admin, memberToken])
        expect((await call(otherToken, method, route)).status, route).toBe(401);
      if (role === 'admin') expect((await call(token, method, route)).status, route).toBe(403);
    }
    expect((await project.call(token, 'GET', 'changes')).status).toBe(401);
    expect((await call(token, 'GET', 'changes')).body.items).toMatchObject([{ body: 'private' }]);
    await call(token, 'DELETE', 'space');
    await project.call(memberToken, 'POST', 'space', { token });
    expect((await call(token, 'GET', 'changes')).body.items).toEqual([]);
    await project.call(project.admin, 'DELETE', 'tokens/one');
    expect((await call(token, 'GET', 'changes')).status).toBe(401);
  });

  test("a stand-in erases a document's key from the items and the audit trail", async () => {
    const [project, key] = [await createProject(), 'file/docs/heron.md'];
    await project.push([createLiveChange(key, 'text')]);
    await project.push([createLiveChange(`erased/${computeSha256(key).slice(0, 32)}`, 'erased')]);
    expect(JSON.stringify([await project.pull(), await project.call(project.admin, 'GET', 'audit')])).not.toContain(
      'heron',
    );
  });

  test('projects are isolated from each other', async () => {
    const [project, otherProject] = [await createProject(), await createProject()];
    await project.push([createLiveChange('file/a', 'ours')]);
    await project.call(project.admin, 'PUT', BLOB_ROUTE, { base64: 'AAAA' });
    await project.issue('writer', 'one');
    expect((await otherProject.pull()).items).toEqual([]);
    expect((await otherProject.call(otherProject.admin, 'GET', BLOB_ROUTE)).status).toBe(404);
    expect((await otherProject.call(otherProject.admin, 'DELETE', 'tokens/one')).status).toBe(404);
    expect(JSON.stringify((await otherProject.call(otherProject.admin, 'GET', 'audit')).body)).not.toContain('file/a');
  });

  test('a push is idempotent and atomic, and is rejected if its parent is stale', async () => {
    const project = await createProject();
    const firstResponse = await project.push(
      [createLiveChange('file/a', "it's one"), createLiveChange('file/b', 'two')],
      'push-one',
    );
    expect(firstResponse.body).toEqual({ seq: 2, count: 2, revision: (await project.pull()).revision });
    expect(await project.push([], 'push-one')).toEqual(firstResponse);
    expect(
      (await project.push([createLiveChange('file/c', 'three'), createLiveChange('file/a', 'stale')])).status,
    ).toBe(409);
    expect((await project.push([], 'push-late')).body.count).toBe(0);
    expect((await project.push([createLiveChange('file/d', 'late')], 'push-late')).body.count).toBe(0);
    const concurrentResponses = await Promise.all(
      [1, 2, 3, 4, 5, 6].map((index) => project.push([createLiveChange('file/b', `racer ${index}`, 2)])),
    );
    expect(concurrentResponses.map(({ status }) => status).sort()).toEqual([200, 409, 409, 409, 409, 409]);
    expect((await project.pull()).items).toMatchObject([
      { key: 'file/a', seq: 1, body: "it's one", author: 'lead' },
      { key: 'file/b', seq: 3 },
    ]);
  });

  test('a revision that is not in the history marks a pull as restored, and rejects a push', async () => {
    const project = await createProject();
    const { revision } = (await project.push([createLiveChange('file/a', 'one')])).body;
    await project.push([createLiveChange('file/b', 'two')]);
    const pull = async (query) => (await project.call(project.admin, 'GET', `changes?${query}`)).body;
    expect(await pull(`revision=${revision}&limit=1`)).toMatchObject({ restored: false, cursor: 1, more: true });
    expect(await pull('revision=1.abc')).toMatchObject({ restored: true });
    const request = { id: randomUUID(), changes: [createLiveChange('file/a', 'lost', 1)], revision: '1.abc' };
    expect((await project.call(project.admin, 'POST', 'changes', request)).status).toBe(409);
  });

  test('pages are bounded by count and by size', async () => {
    const project = await createProject();
    await project.push(
      Array.from({ length: SYNC_LIMITS.pageItems }, (_, index) => createLiveChange(`file/${index}`, 'x')),
    );
    await project.push([
      createLiveChange('file/big', 'x'.repeat(1_400_000)),
      createLiveChange('file/bigger', 'x'.repeat(1_400_000)),
    ]);
    const pageSizes = [];
    for (let page = { more: true, cursor: 0 }; page.more; pageSizes.push(page.items.length))
      page = await project.pull(page.cursor);
    expect(pageSizes).toEqual([SYNC_LIMITS.pageItems, 1, 1]);
  });

  test('a forget deletes the item and its blob permanently, and the audit log has no content', async () => {
    const project = await createProject();
    await project.call(project.admin, 'PUT', BLOB_ROUTE, { base64: 'AAAA' });
    await project.push([createLiveChange('memory/m_abcd', 'heron')]);
    await project.push([{ key: 'memory/m_abcd', parent: 0, state: 'forgotten', body: null }]);
    expect((await project.push([createLiveChange('memory/m_abcd', 'heron', 2)])).status).toBe(409);
    await project.call(project.admin, 'PUT', BLOB_ROUTE, { base64: 'AAAA' });
    expect((await project.call(project.admin, 'GET', BLOB_ROUTE)).status).toBe(404);
    expect((await project.pull()).items).toMatchObject([{ state: 'forgotten', body: null }]);
    const auditEntries = (await project.call(project.admin, 'GET', 'audit')).body;
    expect(auditEntries.map(({ event }) => event)).toEqual(expect.arrayContaining(['token', 'push', 'forget', 'pull']));
    expect(JSON.stringify(auditEntries)).not.toContain('heron');
  });

  test("a user cannot replace another user's signing key", async () => {
    const project = await createProject();
    await project.push([createLiveChange('key/abc', 'ed25519')]);
    const overwriteResponse = await project.push(
      [createLiveChange('key/abc', 'ed25519', 1)],
      undefined,
      await project.issue('writer', 'other'),
    );
    expect(overwriteResponse.body.error.code).toBe('not_yours');
  });

  test('invalid, oversized and rate-limited requests are rejected with their cause', async () => {
    const project = await createProject();
    const getErrorCode = async (changes) => (await project.push(changes)).body.error.code;
    expect(await getErrorCode([createLiveChange('no slash', 'x')])).toBe('bad_request');
    expect(await getErrorCode([createLiveChange('file/a', 'a\0b')])).toBe('bad_request');
    expect(await getErrorCode([createLiveChange('file/a', 'x'.repeat(SYNC_LIMITS.itemBytes + 1))])).toBe('too_large');
    let lastResponse;
    // The rate limit's window can reset once during the loop.
    for (
      let requestCount = 0;
      requestCount <= 2 * SYNC_LIMITS.requestsPerMinute + 20 && lastResponse?.status !== 429;
      requestCount += 20
    )
      lastResponse = (
        await Promise.all(Array.from({ length: 20 }, () => project.call(project.admin, 'GET', 'tokens')))
      ).at(-1);
    expect(lastResponse.body.error.message).toMatch(/requests a minute\. Try again in \d+ s/);
    const otherProject = await createProject();
    expect(
      (await otherProject.push([createLiveChange('file/a', 'x'.repeat(SYNC_LIMITS.requestBytes))])).body.error.message,
    ).toContain('8 MB');
  }, 120_000);

  test('two members share memory, an artifact of several parts, a plan and the state', async () => {
    const project = await createProject();
    const [firstMember, secondMember] = [createMember(), createMember()];
    const bytes = randomBytes(SYNC_LIMITS.partBytes + 100);
    firstMember.project.write({ 'trace.bin': bytes });
    await firstMember.approved('Staging listens on port 7311');
    const [artifact] = (await firstMember.run('artifact.add', { path: 'trace.bin' })).text.match(/m_\w+/);
    await firstMember.run('memory.approve', { id: [artifact] });
    await firstMember.run('plan.add', { title: 'Rate limits', tasks: [{ title: 'Token bucket' }] });
    await firstMember.run('remember', { state: { threads: 'Limit the rate' } });
    await firstMember.connect(hub.url, project.id, project.admin);
    await secondMember.connect(hub.url, project.id, await project.issue('reader', 'two'));
    expect((await secondMember.run('recall', { query: 'staging port' })).text).toContain('7311');
    expect((await secondMember.run('plan.show', { plan: 'Rate limits' })).text).toContain('Token bucket');
    expect((await secondMember.run('explore', {}, 'mcp')).text).toMatch(/shared with the team.*Limit the rate/s);
    const [{ path }] = (await secondMember.run('artifact.list')).data;
    expect(secondMember.project.read(`.agent-context/${path}`, null).equals(bytes)).toBe(true);
  });
});
