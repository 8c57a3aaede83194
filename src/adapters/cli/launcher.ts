#!/usr/bin/env node
// Starts the program from the bytecode that an earlier run compiled, which saves a third of the time to a first answer.
// Node's own compile cache holds only what is compiled at load, and not the functions that a run goes on to call.
import { createHash } from 'node:crypto';
import { readFileSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Script } from 'node:vm';
import { ensurePrivateDirectory, getHomePath, setWasmTiering, writeAtomic } from '../../platform/index.ts';
import { SERVER_ARGUMENT } from '../shared-server/server-argument.ts';
import { SHARED_TOOLS } from '../shared-server/shared-operations.ts';

/** The SHA-256 of the bundles, defined by the build, so that no run has to hash them. */
declare const BUNDLE_HASH: string;

/** Only a run longer than this updates an existing bytecode cache, since serializing would slow a short run. */
const LONG_RUN_SECONDS = 2;
const CHECKSUM_BYTES = 32;

/** V8 does not validate cached data, so the cache file starts with a SHA-256 of the bundle's hash and the bytecode. */
const computeChecksum = (bytecode: Buffer) => createHash('sha256').update(BUNDLE_HASH).update(bytecode).digest();

function readCache(cachePath: string): Buffer | undefined {
  try {
    const file = readFileSync(cachePath);
    const bytecode = file.subarray(CHECKSUM_BYTES);
    return computeChecksum(bytecode).equals(file.subarray(0, CHECKSUM_BYTES)) ? bytecode : undefined;
  } catch {
    return undefined;
  }
}

/** Evaluates the bundle `name`, and returns its exports. A cache contains only the functions that ran. */
function loadBundle<Exports>(name: 'program' | 'hook' | 'pre-tool' | 'forward', cacheName: string): Exports {
  const path = join(__dirname, `${name}.js`);
  const sharedDirectory = process.env.NODE_COMPILE_CACHE;
  const cachePath = join(
    sharedDirectory || getHomePath('cache'),
    `bytecode-${cacheName}-${process.version}-${process.arch}`,
  );
  const cachedData = readCache(cachePath);
  const script = new Script(readFileSync(path).toString('latin1'), { filename: path, cachedData });
  const usedBytes = script.cachedDataRejected ? 0 : (cachedData?.length ?? 0);

  process.on('exit', () => {
    // The small bundles always run briefly, so a random 4% of their runs add their functions to the cache.
    if (usedBytes > 0 && (name === 'program' ? process.uptime() < LONG_RUN_SECONDS : Math.random() > 0.04)) return;
    try {
      // Throws if the home does not exist: `audit` and `uninstall` must not create it just for this cache.
      if (!sharedDirectory) statSync(getHomePath());
      // V8 rejects bytecode that was serialized under other flags than those at start-up, and parsing changes them.
      if (name !== 'hook') setWasmTiering(true);
      const bytecode = script.createCachedData();
      if (bytecode.length <= usedBytes) return;
      ensurePrivateDirectory(dirname(cachePath));
      writeAtomic(cachePath, Buffer.concat([computeChecksum(bytecode), bytecode]), { durable: false });
    } catch {
      // The next start compiles again.
    }
  });

  const bundleModule = { exports: {} };
  script.runInThisContext()(bundleModule.exports, require, bundleModule, path, __dirname);
  return bundleModule.exports as Exports;
}

const args = process.argv.slice(2);
const [command = '', event = ''] = args;

function runProgram(): void {
  // Each command that users wait for has its own cache. The shared server mostly runs the code of `explore`.
  const commandCache = /^(mcp|explore|inspect|change|verify|remember|recall|status)$/.test(command) ? command : 'other';
  loadBundle<typeof import('./main.ts')>(
    'program',
    command === SERVER_ARGUMENT ? 'explore' : commandCache,
  ).runProgram();
}

if (command === 'hook' && !args.includes('--help') && !args.includes('-h')) {
  // Editors wait for hooks on every turn, so hooks have a separate, smaller bundle.
  const cacheName = `hook-${/^[a-z-]{1,20}$/.test(event) ? event : 'other'}`;
  loadBundle<typeof import('../hooks/main.ts')>(event === 'pre-tool' ? event : 'hook', cacheName).runProgram();
} else if (SHARED_TOOLS.includes(command)) {
  void loadBundle<typeof import('./forward.ts')>('forward', 'forward').forwardCommandLine(args).then(runProgram);
} else runProgram();
