import { join } from 'node:path';
import { GRAPH_FILE, readGraph } from '../map/index.ts';
import { defineRetainedFiles, type Erasable, fileMatchesErasure } from '../workspace/index.ts';
import { isLocallyAuthored, markLocallyAuthored } from './local-state.ts';

/** Authorship is recorded by content hash, so the erased form of a task is marked first. It must precede the map's. */
const taskAuthorship: Erasable = {
  name: 'task authorship',
  erase({ base }, erasure) {
    if (erasure.dryRun || !fileMatchesErasure(join(base.storeDir, GRAPH_FILE), erasure)) return [];
    for (const task of readGraph(base).list('task')) {
      if (!isLocallyAuthored(base, task)) continue;
      markLocallyAuthored(base, { title: erasure.scrub(task.title), notes: task.notes && erasure.scrub(task.notes) });
    }
    return [];
  },
};

export const planErasables: readonly Erasable[] = [
  taskAuthorship,
  defineRetainedFiles('active plan task', 'structure', ({ stateDir }) => [join(stateDir, 'plan-task.json')]),
];
