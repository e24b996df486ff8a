import { defineConfig } from 'vitest/config';

// Files share one process, so the SQL parser and DuckDB start once for a whole suite.
const shared = { isolate: false, fileParallelism: false, setupFiles: ['test/support/setup.ts'] };
const needsTools = { ...shared, testTimeout: 900_000, hookTimeout: 900_000 };

export default defineConfig({
  test: {
    projects: [
      {
        test: {
          ...shared,
          name: 'unit',
          include: ['test/**/*.test.{ts,tsx}'],
          exclude: ['test/conformance/**', 'test/editor/**', 'test/hosts/**', 'test/package/**'],
          testTimeout: 120_000,
          hookTimeout: 120_000,
        },
      },
      { test: { ...needsTools, name: 'dbt', include: ['test/conformance/dbt/**/*.test.ts'] } },
      { test: { ...needsTools, name: 'spark', include: ['test/conformance/spark/**/*.test.ts'] } },
      { test: { ...needsTools, name: 'editor', include: ['test/editor/**/*.test.ts'] } },
      { test: { ...needsTools, name: 'hosts', include: ['test/hosts/**/*.test.ts'] } },
      { test: { ...needsTools, name: 'package', include: ['test/package/**/*.test.ts'] } },
    ],
  },
});
