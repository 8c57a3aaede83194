// Prints the results of a round, for the tasks that every arm of it finished. Usage: node bench/live/report.ts DATA ROUND
import { globSync } from 'node:fs';
import { join } from 'node:path';
import { formatMarkdownTable } from '../support/report.ts';
import { readDataJson, type Task } from './tasks.ts';
import { ARMS, computeBilledCost, type Transcript } from './transcript.ts';

const [dataDirectory = '.', round = 'round'] = process.argv.slice(2);
const roundDirectory = join(dataDirectory, round);
const questionIds = new Set(readDataJson<Task[]>(dataDirectory, 'questions.json').map(({ id }) => id));
const finished = globSync('*.json', { cwd: roundDirectory })
  .map((name) => readDataJson<Transcript>(roundDirectory, name))
  .filter(({ answer }) => answer !== undefined);
const arms = ARMS.filter((arm) => finished.some((transcript) => transcript.arm === arm));
const runsByTask = [...Map.groupBy(finished, ({ taskId }) => taskId)].filter(([, runs]) => runs.length === arms.length);

const subsets: Record<string, (taskId: string, runs: Transcript[]) => boolean> = {
  fixes: (taskId) => !questionIds.has(taskId),
  'fixes that took the shell two turns': (taskId, runs) =>
    !questionIds.has(taskId) && runs.some(({ arm, steps }) => arm === 'shell' && steps.length <= 2),
  questions: (taskId) => questionIds.has(taskId),
  all: () => true,
};

const rows = Object.entries(subsets).flatMap(([subset, isIncluded]) =>
  arms.map((arm) => {
    const runs = runsByTask
      .flatMap(([taskId, taskRuns]) => (isIncluded(taskId, taskRuns) ? taskRuns : []))
      .filter((run) => run.arm === arm);
    const sumOverRuns = (getValue: (run: Transcript) => number) => runs.reduce((sum, run) => sum + getValue(run), 0);
    return [
      subset,
      arm,
      runs.length,
      sumOverRuns(({ isSolved }) => Number(isSolved)),
      sumOverRuns(({ steps }) => steps.length),
      sumOverRuns(computeBilledCost),
      sumOverRuns(({ steps }) => Number(steps.some(({ tools }) => tools.some((tool) => tool !== 'shell')))),
    ];
  }),
);
console.log(
  formatMarkdownTable(['tasks', 'arm', 'count', 'solved', 'turns', 'billed cost', 'runs that called a tool'], rows),
);
