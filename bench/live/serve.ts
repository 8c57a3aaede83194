// Serves the runs of one round, and writes the command through which agents reach them: DATA/ROUND/agent.
// Usage: node bench/live/serve.ts DATA ROUND
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join, resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import { installCtxos } from '../support/workspace.ts';
import { LiveRun } from './run.ts';
import { type Repository, readDataJson, type Task } from './tasks.ts';
import { ARMS } from './transcript.ts';

const [dataDirectory = '.', round = 'round'] = process.argv.slice(2);
const roundDirectory = resolve(dataDirectory, round);
const socketPath = join(roundDirectory, 'socket');
const repositories = readDataJson<Record<string, Repository>>(dataDirectory, 'repositories.json');
const tasks = ['fixes.json', 'questions.json'].flatMap((name) => readDataJson<Task[]>(dataDirectory, name));
const { program } = installCtxos();

/** A run's id is its task's id and the number of its arm, so that it does not tell the agent what is compared. */
function createRun(runId: string): LiveRun {
  const [taskId, armNumber] = runId.split('.');
  const task = tasks.find(({ id }) => id === taskId);
  const [repository, arm] = [repositories[task?.repository ?? ''], ARMS[Number(armNumber) - 1]];
  if (!task || !repository || !arm) throw new Error(`There is no run ${runId}.`);
  return new LiveRun(task, repository, arm);
}

const runs = new Map<string, LiveRun>();

async function handleAction(runId: string, action: string, input: string): Promise<string> {
  const run = runs.getOrInsertComputed(runId, createRun);
  const { transcript } = run;
  if (transcript.answer !== undefined) return 'This run has ended.';
  let output = 'Recorded.';
  if (action === 'start' || !transcript.opening) output = transcript.opening || (await run.start(program));
  else if (action === 'done') await run.finish(input);
  else output = await run.runStep(input);
  writeFileSync(join(roundDirectory, `${runId}.json`), JSON.stringify(transcript, null, 2));
  return output;
}

mkdirSync(roundDirectory, { recursive: true });
rmSync(socketPath, { force: true });
const agentScript = `#!/bin/sh
# Usage: agent RUN start; agent RUN step < commands; agent RUN done < final-message
[ "$2" = start ] && exec </dev/null
exec curl -sS --unix-socket '${socketPath}' --data-binary @- "http://localhost/$1/$2"
`;
writeFileSync(join(roundDirectory, 'agent'), agentScript, { mode: 0o755 });
createServer(async (request, response) => {
  const [, runId = '', action = ''] = request.url?.split('/') ?? [];
  response.end(`${await handleAction(runId, action, await text(request)).catch(String)}\n`);
}).listen(socketPath, () => console.log(`Ready: ${join(roundDirectory, 'agent')}`));
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit());
