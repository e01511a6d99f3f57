import { defineConfig } from 'vitest/config';
import { PATIENCE } from './test/support/patience.js';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    // By default one core is left out, which is half of a small machine.
    maxWorkers: '100%',
    setupFiles: ['test/support/set-up.ts'],
    testTimeout: PATIENCE,
    hookTimeout: PATIENCE,
    expect: { poll: { timeout: PATIENCE / 2 } },
    // The built package runs as Node runs it, with its own workers.
    server: { deps: { external: [/\/dist\//] } },
  },
});
