import { defineConfig } from 'vitest/config';
import { toDirectImports } from './scripts/direct-imports.mjs';

export default defineConfig({
  plugins: [
    {
      name: 'direct-imports',
      enforce: 'pre',
      transform: (source, path) => ({ code: toDirectImports(source, path), map: null }),
    },
  ],
  test: {
    // Counts only code that runs in the test process, not the built CLI and servers that tests start.
    coverage: { include: ['{src,hub}/**/*.ts'], exclude: ['**/*.test.ts'], reporter: ['text-summary', 'html'] },
    include: ['{src,hub,web,bench,test}/**/*.test.ts'],
    exclude: ['**/fixtures/**', '**/node_modules/**'],
    // A cached transform would keep an import's old target after its export moves to another file.
    fsModuleCache: false,
    setupFiles: ['test/support/isolate.ts'],
    reporters: ['default', './test/support/no-skips.ts'],
    testTimeout: 60_000,
    hookTimeout: 120_000,
    maxWorkers: '100%',
  },
});
