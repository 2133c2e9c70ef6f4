// A program of its own, so that what it prints can go to the log of set-up.
import { ensureElectron } from './electron.mjs';
import { setUp } from './run.mjs';

await setUp(ensureElectron);
