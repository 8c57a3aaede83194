// Fits first-stage-weights.json, which selects the shortlist. Usage: node bench/finding/fit-first-stage.ts DATA
import { loadCasesByRepo } from './cases.ts';
import { collectFirstStageExample, fitFirstStage } from './first-stage-fitting.ts';
import { writeModelFile } from './model-file.ts';
import { iterateCaseQueries, TRAINING_SETS } from './training-cases.ts';

const dataDirectory = process.argv[2] ?? '.';
const examples = [];
for (const [repo, cases] of loadCasesByRepo(dataDirectory, TRAINING_SETS))
  examples.push(...(await Array.fromAsync(iterateCaseQueries(dataDirectory, repo, cases), collectFirstStageExample)));
writeModelFile('first-stage-weights.json', fitFirstStage(examples));
