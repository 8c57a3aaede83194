// Fits network-weights.json on the training sets' samples from collect.ts. Usage: node bench/finding/fit.ts DATA
import { fitReranker } from './fitting.ts';
import { writeModelFile } from './model-file.ts';
import { loadSamples } from './samples.ts';
import { TRAINING_SETS } from './training-cases.ts';

const samples = loadSamples(process.argv[2] ?? '.').filter(({ set }) => TRAINING_SETS.includes(set));
writeModelFile('network-weights.json', fitReranker(samples));
console.log(`${samples.length} queries of ${new Set(samples.map(({ repo }) => repo)).size} repositories`);
