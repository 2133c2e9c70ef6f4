import { fail } from './fail.ts';

// Loaded apart, so that a native module that the system blocks is reported in plain words.
await import('./console.ts')
  .then(({ start }) => start())
  .catch((error) => fail('Deskhand could not start', error));
