// A packaged client's children get a private copy of a new folder in AppData (anthropics/claude-code#93152).
import { mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { temporaryHome } from '../../e2e/rig/mock-host.ts';
import { windowsHomes } from './windows-homes.ts';

const [usual, old] = ['.deskhand', 'AppData/Local/Deskhand'];
const copy = 'AppData/Local/Packages/Claude_pzs8sxrjxfjjc/LocalCache/Local/Deskhand';

test.each([
  ['a new account', [], [usual]],
  ["set-up's downloads alone", [`${old}/setup.log`], [usual]],
  ['a home of version 0.1', [`${old}/policy.yaml`], [old]],
  ['one that a packaged client made', [`${copy}/audit`], [copy]],
  ['both', [`${old}/stop.json`, `${copy}/audit`], [copy, old]],
  ['a new home beside an old one', [`${usual}/audit`, `${old}/audit`], [usual, old]],
])('the homes of %s', (_what, files, homes) => {
  const USERPROFILE = temporaryHome();
  for (const file of files.map((name) => path.join(USERPROFILE, name))) {
    mkdirSync(path.dirname(file), { recursive: true });
    writeFileSync(file, '');
  }
  expect(windowsHomes({ USERPROFILE })).toEqual(homes.map((home) => path.join(USERPROFILE, home)));
});
