// `npm run bench:evidence`: how the console copes with 2,000 recordings and 1,000,000 lines of audit log.
import { cpSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { expect, test } from '@playwright/test';
import { attachToHost } from '../../host/client/attach.ts';
import { serveHost } from '../rig/agent.ts';
import { launchChromium } from '../rig/console.ts';
import { writeRecording } from '../rig/recordings.ts';

const RECORDINGS = 2000;
const [DAYS, LINES_A_DAY] = [40, 25_000];

async function fill(home) {
  const sample = await writeRecording(path.join(home, 'sample'), { steps: 20, pictures: 8 });
  for (let n = 0; n < RECORDINGS; n++)
    cpSync(sample, path.join(home, 'recordings', `r${n}`), { recursive: true });
  mkdirSync(path.join(home, 'audit'));
  for (let day = 0; day < DAYS; day++) {
    const start = Date.UTC(2025, 0, 1 + day);
    const lines = Array.from({ length: LINES_A_DAY }, (_, n) => {
      const [time, client] = [new Date(start + 3000 * n).toISOString(), day + n ? `bot-${n % 7}` : 'needle'];
      const call = {
        event: 'click',
        outcome: 'ok',
        session: 's-12345678',
        client,
        grant: 'g-12345678',
        app: 'form',
      };
      return `${JSON.stringify({ v: 1, time, kind: 'call', ...call, detail: 'button "Save"', duration_ms: 40 })}\n`;
    });
    writeFileSync(
      path.join(home, 'audit', `${new Date(start).toISOString().slice(0, 10)}-0001.jsonl`),
      lines.join(''),
    );
  }
}

/** From the change of address until `selector` is in the page. */
const timeToShow = (page, hash, selector) =>
  page.evaluate(
    async ([hash, selector]) => {
      const began = performance.now();
      location.hash = hash;
      do await new Promise(requestAnimationFrame);
      while (!document.querySelector(selector));
      return Math.round(performance.now() - began);
    },
    [hash, selector],
  );

test('many recordings and a long audit log', async () => {
  const home = mkdtempSync(path.join(tmpdir(), 'deskhand-bench-'));
  await fill(home);
  const host = await serveHost({ home, env: { DESKHAND_DRIVER: 'mock' } });
  const [browser, { operator, close }] = await Promise.all([launchChromium(), attachToHost(home)]);
  try {
    const page = await browser.newPage();
    await page.goto(host.consoleUrl);
    await expect(page.getByText('No agent is working')).toBeVisible();
    const stopMs = async () => {
      const began = performance.now();
      await operator.call('stop', { cause: 'command' });
      const took = performance.now() - began;
      await operator.call('resume', {});
      return Math.round(took);
    };
    const ms = { 'Stop, idle': Math.max(await stopMs(), await stopMs(), await stopMs()) };
    ms['first list of recordings'] = await timeToShow(page, '#/recordings', '.recording-row');
    await expect(page.getByText('Recordings take')).toBeVisible({ timeout: 120_000 });
    ms['latest page of the audit log'] = await timeToShow(page, '#/audit', '.audit td');

    for (const [name, filter] of Object.entries({
      'one agent': 'client=needle',
      'a word': 'text=nowhere',
      failures: 'show=failures',
    })) {
      await timeToShow(page, '#/live', '.first-steps');
      const began = performance.now();
      await timeToShow(page, `#/audit?${filter}`, 'progress');
      const stops = [];
      while (await page.getByRole('progressbar').isVisible()) stops.push(await stopMs());
      ms[`search of all lines for ${name}`] = Math.round(performance.now() - began);
      ms[`Stop meanwhile (${name}), longest of ${stops.length}`] = Math.max(...stops);
    }
    console.table(ms);
  } finally {
    await Promise.all([browser.close(), close()]);
    await host.close();
    rmSync(home, { recursive: true });
  }
});
