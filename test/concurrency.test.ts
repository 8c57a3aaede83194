import { expect, test } from 'vitest';
import { serveApp } from './support/browser.ts';
import { createProject } from './support/project.ts';

test('eight agents and the app work on one base concurrently, and no acknowledged write is lost', async () => {
  const agents = Array.from({ length: 8 }, (_, agent) => agent);
  const rounds = [0, 1, 2];
  const flags = agents.flatMap((agent) => rounds.map((round) => `flag${agent}x${round}`));
  const buildSource = (value) => flags.map((flag) => `export const ${flag} = ${value};\n`).join('');
  const project = createProject({ 'flags.ts': buildSource(false) });
  const url = new URL(await serveApp(project.root));
  async function callApp(action, input = {}) {
    const headers = { authorization: `Bearer ${url.searchParams.get('token')}` };
    const reply = await fetch(`${url.origin}/api/${action}`, { method: 'POST', headers, body: JSON.stringify(input) });
    expect(reply.status, await reply.clone().text()).toBe(200);
    return reply.json();
  }

  async function runAgent(agent) {
    const { call } = await project.mcp({ name: `agent-${agent}` });
    for (const flag of rounds.map((round) => `flag${agent}x${round}`)) {
      for (const [tool, input] of [
        ['explore', { intent: `turn on ${flag}` }],
        ['change', { path: 'flags.ts', find: `${flag} = false`, replace: `${flag} = true`, verify: 'exit 0' }],
        ['remember', { facts: [{ text: `${flag} is on`, type: 'domain' }], journal: `Turned on ${flag}` }],
        ['ops', { action: 'block.add', args: { name: flag, anchors: [`flags.ts#${flag}`] } }],
      ])
        expect(await call(tool, input)).toMatchObject({ isError: false });
      await callApp('memory.approve', { all: true });
    }
  }
  await Promise.all(agents.map(runAgent));

  expect(project.read('flags.ts')).toBe(buildSource(true));
  const extractFlags = (text) => [...new Set(text.match(/flag\dx\d/g))].sort();
  expect(extractFlags(JSON.stringify((await callApp('memory.list')).data))).toEqual(flags);
  for (const file of ['JOURNAL.md', 'graph.json'])
    expect(extractFlags(project.read(`.agent-context/${file}`))).toEqual(flags);
  expect((await project.cli(['audit-trail', 'verify'])).status).toBe(0);
});
