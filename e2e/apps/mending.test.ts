import { once } from 'node:events';
import { readFileSync, readlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import path from 'node:path';
import { text as bodyOf } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { attachToHost } from '../../host/client/attach.ts';
import { installChromium } from '../browser/bench.ts';
import { serveHost } from '../rig/agent.ts';
import { allowEveryPrompt } from '../rig/operator.ts';
import { startDesktop } from './workplace.ts';

const others = ['Print', 'Import', 'Archive', 'Share', 'History', 'Preview']
  .map((name) => `<button type=button>${name}</button>`)
  .join('');
const BEFORE = `<label>Customer <input name=customer></label> <label>Note <input name=note></label> <button>Submit</button> ${others}`;
const AFTER = `${others}<p><label>Note <input name=note></label> <label>Kunde <input name=customer></label>
  <section aria-label=Ende><button>Abschicken</button></section>`;

test(
  'a promoted web form is mended after a redesign, and gets a step by pointing',
  { timeout: 600_000 },
  async () => {
    const orders = [];
    let form = BEFORE;
    const shop = createServer(async (request, response) => {
      if (request.method === 'POST')
        orders.push(Object.fromEntries(new URLSearchParams(await bodyOf(request))));
      const page = request.method === 'POST' ? '<h1>Thank you</h1>' : `<form method=post>${form}</form>`;
      response
        .writeHead(200, { 'content-type': 'text/html' })
        .end(`<!doctype html><title>Shop</title>${page}`);
    });
    await once(shop.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => void shop.close());
    const desktop = await startDesktop();
    onTestFinished(() => desktop.close());
    installChromium(desktop, []);
    const can = ['see', 'act', 'input', 'window', 'launch', 'record'];
    const host = await serveHost({ env: desktop.env, allow: [{ app: '*', can, actions_per_minute: 6000 }] });
    onTestFinished(() => host.close());
    await allowEveryPrompt(host.home);
    const { operator, close } = await attachToHost(host.home);
    onTestFinished(close);

    const agent = await host.agent();
    const window = parseInt((await agent.ok('launch', { app: 'chromium' })).field('window'));
    const browser = readlinkSync(path.join(host.home, 'browsers/chromium/SingletonLock')).split('-').at(-1);
    onTestFinished(() => void process.kill(Number(browser)));
    await agent.ok('recording', { action: 'start' });
    await agent.ok('browser', {
      window,
      action: 'navigate',
      url: `http://127.0.0.1:${shop.address().port}/`,
    });
    await agent.ok('set_value', { window, selector: 'edit[name=Customer]', value: 'Ada' });
    await agent.ok('click', { window, selector: 'button[name=Submit]' });
    const id = path.basename((await agent.ok('recording', { action: 'stop' })).field('path'));
    await agent.ok('release');
    const { file } = await operator.call('promoteRecording', { id });

    const ended = async ({ runId }) => {
      const read = () => operator.call('readRun', { runId });
      await expect
        .poll(async () => (await read()).endedAt, { timeout: 120_000, interval: 300 })
        .toBeDefined();
      return read();
    };
    const run = async (params) => ended(await operator.call('runWorkflow', { file, params }));
    expect((await run({ customer: 'Bo' })).failure).toBeUndefined();

    form = AFTER;
    for (const label of ['the field “Kunde”', 'the button “Abschicken”']) {
      const [offer] = (await run({ customer: 'Cy' })).failure.lost.offers;
      expect(offer.label).toBe(label);
      await operator.call('editWorkflow', { file, edit: { type: 'mend', mend: offer.mend } });
    }

    const base = readFileSync(file, 'utf8');
    const [note] = (await operator.call('inspect', { window, selector: 'edit[name=Note]' })).matches;
    const control = { window, id: note.id, role: note.role, name: note.name, selector: '*' };
    const edit = { type: 'addStep', kind: 'set', control, offset: base.indexOf('SetValue') };
    const { text } = await operator.call('editDraft', { text: base, edit });
    const { outline } = await operator.call('checkDraft', { file, text });
    const { place } = outline.phases
      .flatMap(({ steps }) => steps)
      .find(({ intent }) => intent.includes('Note'));
    const tried = await operator.call('tryDraft', {
      file,
      text,
      place,
      extent: 'step',
      params: { note: 'x' },
    });
    expect((await ended(tried)).failure).toBeUndefined();
    await operator.call('saveWorkflow', { file, base, text });
    expect((await run({ customer: 'Di', note: 'Soon' })).failure).toBeUndefined();
    expect(orders.map(({ customer, note }) => customer + note)).toEqual(['Ada', 'Bo', 'DiSoon']);
  },
);
