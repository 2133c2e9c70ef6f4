import { defineConfig } from '@playwright/test';

export default defineConfig({
  testDir: 'e2e',
  testMatch: '**/*.spec.ts',
  testIgnore: ['windows/**', 'apps/**', 'soak/**'],
  // Each test has a display or a mock desktop of its own.
  workers: 2,
  retries: 0,
  timeout: 180_000,
  use: { actionTimeout: 30_000 },
  expect: { timeout: 20_000 },
  forbidOnly: true,
  reporter: 'list',
});
