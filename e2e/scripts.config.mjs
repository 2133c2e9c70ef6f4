// Runs the `*.script.ts` files, which measure or take pictures, and are no part of `npm test`.
import { defineConfig } from '@playwright/test';
import tests from '../playwright.config.mjs';

export default defineConfig(tests, {
  testDir: '.',
  testMatch: '**/*.script.ts',
  testIgnore: [],
  outputDir: '../test-results',
  timeout: 15 * 60_000,
  workers: 1,
});
