import { beforeAll, expect, test } from 'vitest';
import { startSimulatedHub } from '../../bench/hub/simulation/hubs.ts';
import { runSimulation } from '../../bench/hub/simulation/simulation.ts';
import { createTempDirectory } from '../../test/support/project.ts';

let hub;
beforeAll(async () => {
  hub = await startSimulatedHub('sqlite', createTempDirectory());
});

test.each([168, 175, 182])(
  'members converge without data loss despite network faults, crashes, restores and checkouts (seed %i)',
  async (seed) => {
    expect(await runSimulation(hub, seed, createTempDirectory())).toMatchObject({ restore: expect.any(Number) });
  },
  180_000,
);
