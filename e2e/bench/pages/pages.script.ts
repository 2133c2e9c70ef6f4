import { readlinkSync } from 'node:fs';
import path from 'node:path';
import { test as base, expect } from '@playwright/test';
import { installChromium } from '../../browser/chromium.ts';
import { startSite } from '../../browser/site.ts';
import { serveHost } from '../../rig/agent.ts';
import { startTestDesktop } from '../../rig/desktop.ts';
import { ensurePeers } from '../peers/install.mjs';
import { figure, laterMedian, printTable, race, standings, US } from '../peers/race.ts';
import { Deskhand, Playwright } from './sides.ts';
import { links, tasks } from './tasks.ts';

const PEER = 'Playwright MCP';
const ROUNDS = Number(process.env.DESKHAND_BENCH_ROUNDS ?? 5);

const test = base.extend({
  arena: [
    async ({ playwright: _ }, use) => {
      ensurePeers();
      // Each has a display of its own, so that neither covers the other.
      const [site, desktop, other] = await Promise.all([startSite(), startTestDesktop(), startTestDesktop()]);
      installChromium(desktop, []);
      const allow = [{ app: 'chromium', can: ['see', 'act', 'input', 'launch'], actions_per_minute: 6000 }];
      const host = await serveHost({ env: desktop.env, allow });
      const agent = await host.agent();
      const window = parseInt((await agent.ok('launch', { app: 'chromium' })).field('window'));
      const browser = Number(
        readlinkSync(path.join(host.home, 'browsers/chromium/SingletonLock')).split('-').at(-1),
      );
      const peer = await Playwright.start(other);
      await use({ site, sides: { [US]: new Deskhand(agent, window), [PEER]: peer } });
      await peer.close();
      process.kill(-browser, 'SIGKILL');
      await host.close();
      await Promise.all([desktop.close(), other.close(), site.close()]);
    },
    { scope: 'worker' },
  ],
});

const share = (ours, theirs, target) =>
  `${(ours / theirs).toFixed(2)}: ${ours / theirs <= target ? 'met' : 'missed'}`;

/** The names of the controls in its snapshot that are in none of our snapshot's pages. */
async function leftOut(ours, theirSnapshot) {
  let all = ours.replies[0];
  for (let page = all, cursor; (cursor = /cursor "(.*?)"/.exec(page)?.[1]); all += page)
    page = await ours.call('snapshot', { cursor });
  const controls = theirSnapshot.matchAll(
    /- (?:button|link|textbox|checkbox|combobox|option|menuitem) (".*?")/g,
  );
  const names = [...controls].map(([, name]) => name);
  const count = (list, name) => list.filter((one) => one === name).length;
  return [...new Set(names)].filter((name) => all.split(name).length - 1 < count(names, name));
}

test('calls and bytes', async ({ arena: { site, sides } }) => {
  const rows = [];
  const totals = { calls: [0, 0], bytes: [0, 0] };
  for (const [name, task] of Object.entries(tasks)) {
    const url = site.origin + site.add(task.page);
    const [calls, bytes, first] = [[], [], []];
    for (const side of Object.values(sides)) {
      await side.open(url);
      side.replies.length = site.sent.length = 0;
      await side.work(task);
      expect(site.sent).toEqual(task.received);
      calls.push(side.replies.length);
      bytes.push(side.bytes);
      await side.open(url);
      side.replies.length = 0;
      first.push(Buffer.byteLength(await side.plainSnapshot()));
    }
    const missing = await leftOut(sides[US], sides[PEER].replies[0]);
    expect(missing).toEqual([]);
    for (const side of [0, 1])
      [totals.calls[side], totals.bytes[side]] = [
        totals.calls[side] + calls[side],
        totals.bytes[side] + bytes[side],
      ];
    rows.push({
      Task: name,
      Calls: calls.join(' / '),
      Bytes: bytes.join(' / '),
      'First snapshot': `${first.join(' / ')}${first[0] > first[1] ? ': missed' : ''}`,
    });
  }
  rows.push(
    { Task: 'All', Calls: totals.calls.join(' / '), Bytes: totals.bytes.join(' / ') },
    { Task: 'Share', Calls: share(...totals.calls, 0.7), Bytes: share(...totals.bytes, 0.5) },
  );
  printTable(`Tasks, as ${US} / ${PEER}`, rows);
});

test('big pages', async ({ arena: { site, sides } }) => {
  async function measure(count, names) {
    const listeners = [];
    const url =
      site.origin +
      site.add(
        links(
          count,
          site.add((_, response) => listeners.push(response)),
        ),
      );
    const last = { role: 'link', name: `Link ${count}` };
    const turns = (turn) =>
      Object.fromEntries(names.map((name) => [name, (round) => turn(sides[name], round)]));
    for (const name of names) await sides[name].open(url);
    for (const name of names) await sides[name].search([last.name]);
    const click = await race(
      turns((side) => async () => {
        site.sent.length = 0;
        await side.click(side.refOf(last));
        await expect.poll(() => site.sent, { intervals: [1] }).toEqual([count - 1]);
      }),
      ROUNDS,
    );
    // The page changes by itself before each snapshot, which must show that.
    const snapshot = await race(
      turns(async (side) => {
        const words = `News ${performance.now()}`;
        await expect.poll(() => listeners.length).toBe(names.length);
        site.sent.length = 0;
        for (const listener of listeners.splice(0)) listener.end(words);
        await expect.poll(() => site.sent).toHaveLength(names.length);
        return async () => expect(await side.plainSnapshot()).toContain(words);
      }),
      ROUNDS,
    );
    const loading = await race(
      turns((side, round) => async () => {
        await side.open(`${url}?${round}`);
        expect(await side.plainSnapshot()).toContain('"Link 1"');
      }),
      3,
    );
    return { Snapshot: snapshot, Click: click, 'Load, and first snapshot': loading };
  }
  const [small, large] = [await measure(500, [US]), await measure(5000, [US])];
  const both = await measure(2000, [US, PEER]);
  const jobs = Object.keys(both);
  printTable(
    '2,000 links',
    jobs.map((job) => ({ Job: job, ...standings(both[job], job.startsWith('Load') ? undefined : 2) })),
  );
  printTable(
    'Ten times the links',
    jobs.map((job) => {
      const [few, many] = [small, large].map((times) => laterMedian(times[job][US]));
      return {
        Job: job,
        '500 links': figure(few),
        '5,000 links': figure(many),
        'Times as long': share(many, few, 10),
      };
    }),
  );
});
