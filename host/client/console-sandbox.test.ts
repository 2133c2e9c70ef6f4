import { execFileSync } from 'node:child_process';
import { copyFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { temporaryHome } from '../../e2e/rig/mock-host.ts';
import { explainSandbox } from './console-sandbox.ts';

test.each([
  [
    { 'kernel.apparmor_restrict_unprivileged_userns': '1' },
    /AppArmor/,
    /"\/opt\/it'\\''s\/electron".*apparmor_parser/,
  ],
  [
    { 'kernel.unprivileged_userns_clone': '0' },
    /userns_clone is 0/,
    /sysctl kernel.unprivileged_userns_clone=1/,
  ],
  [{ 'user.max_user_namespaces': '0' }, /max_user_namespaces is 0/, /sysctl user.max_user_namespaces=/],
  [{}, /container/, /outside/],
])('%j is named with its cure', (settings, cause, cure) => {
  expect(explainSandbox((name) => settings[name], "/opt/it's/electron")).toEqual({
    cause: expect.stringMatching(cause),
    cure: expect.stringMatching(cure),
  });
});

test.runIf(process.platform === 'linux')(
  "the packaged command does not obey an AppImage's --no-sandbox",
  () => {
    const folder = temporaryHome();
    copyFileSync(
      new URL('../../build/packaging/deskhand.sh', import.meta.url),
      path.join(folder, 'deskhand'),
    );
    writeFileSync(path.join(folder, 'deskhand-console'), '#!/bin/sh\nshift; echo "$@"; env', { mode: 0o755 });
    const seen = execFileSync('sh', [path.join(folder, 'deskhand'), '--no-sandbox', 'doctor'], {
      env: { PATH: '/usr/bin:/bin' },
    });
    expect(String(seen)).toMatch(/^doctor\n/);
    expect(String(seen)).not.toMatch(/sandbox/i);
  },
);
