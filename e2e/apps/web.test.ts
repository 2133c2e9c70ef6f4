import { once } from 'node:events';
import { writeFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import path from 'node:path';
import { buffer } from 'node:stream/consumers';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { ensurePgAdmin } from '../../build/setup/electron.mjs';
import { Trajectory } from '../../host/recording/index.ts';
import { installChromium, testFlags } from '../browser/bench.ts';
import { serveHost } from '../rig/agent.ts';
import { prepareLibreOffice } from '../rig/libreoffice.ts';
import { allowEveryPrompt } from '../rig/operator.ts';
import {
  click,
  launchChromium,
  maximize,
  saveAs,
  set,
  startDesktop,
  waitFor,
  workplace,
} from './workplace.ts';

const PAGE = `<!doctype html><meta charset=utf-8><title>Inbox</title>
  <form method=post><label>Name <input name=name></label>
  <label>Size <select name=size><option>Small<option>Large</select></label><button>Order</button></form>
  <label>Report <input type=file onchange="fetch('/', { method: 'POST', body: this.files[0] })"></label>`;

const received = [];
const server = createServer(async (request, response) => {
  if (request.method === 'POST') received.push(await buffer(request));
  response.writeHead(200, { 'content-type': 'text/html' }).end(PAGE);
});
const address = () => `http://127.0.0.1:${server.address().port}/`;
beforeAll(() => once(server.listen(0, '127.0.0.1'), 'listening'));
afterAll(() => void server.close());

test('Calc and Chromium: a column is fixed, exported and uploaded, under one grant and in one recording', async () => {
  const desktop = await startDesktop({ env: { SAL_USE_VCLPLUGIN: 'gtk3' } });
  onTestFinished(() => desktop.close());
  prepareLibreOffice(desktop);
  installChromium(desktop, []);
  await writeFile(path.join(desktop.home, 'prices.csv'), 'Part,Price\nNut,3O\nBolt,12\n');
  await desktop.run(
    'localc',
    '--convert-to',
    'ods',
    '--outdir',
    desktop.home,
    path.join(desktop.home, 'prices.csv'),
  );
  const calc = await desktop.launch('localc', [
    '--nologo',
    '--norestore',
    path.join(desktop.home, 'prices.ods'),
  ]);
  const host = await serveHost({ env: desktop.env });
  onTestFinished(() => host.close());
  const asked = await allowEveryPrompt(host.home);

  const { ok } = await host.agent();
  const can = ['see', 'act', 'input', 'window', 'launch', 'record'];
  const access = await ok('request_access', {
    task: 'Send the prices',
    apps: ['soffice.bin', 'chromium'],
    can,
  });
  await ok('recording', { action: 'start' });
  const pdf = path.join(access.field('folder'), 'prices.pdf');
  const inCalc = [
    maximize,
    waitFor('[name=B2]'),
    set('[name=B2]', '30'),
    click('button[name=Export Directly as PDF]'),
    ...saveAs(pdf, 'Export'),
  ];
  for (const [tool, args] of inCalc) await ok(tool, { window: calc.window, ...args });
  const textOf = (file) => () => desktop.run('pdftotext', '-layout', file, '-').catch(() => '');
  await expect.poll(textOf(pdf)).toContain('Nut');
  const window = parseInt((await ok('launch', { app: 'chromium', args: [address()] })).field('window'));
  await ok('wait_for', { window, selector: 'button[name^=Report]', timeout_ms: 30_000 });
  await ok('browser', { window, action: 'upload', selector: 'button[name^=Report]', files: [pdf] });
  const recording = (await ok('recording', { action: 'stop' })).field('path');

  await expect.poll(() => received.length).toBe(1);
  const uploaded = path.join(desktop.home, 'uploaded.pdf');
  await writeFile(uploaded, received.pop());
  expect(await textOf(uploaded)()).toMatch(/Nut\s+30\s+Bolt\s+12/);
  expect(asked.map(({ risk }) => risk ?? 'access')).toEqual(['access', 'uploading']);
  const { steps } = await Trajectory.read(recording);
  expect(steps.map(({ app }) => app)).toEqual(expect.arrayContaining(['soffice.bin', 'chromium']));
});

describe('Chromium, by accessibility alone', () => {
  const place = workplace(({ desktop }) => launchChromium(desktop, address()));

  test('fills in a form and sends it', async () => {
    await place.steps(
      waitFor('edit[name=Name]'),
      set('edit[name=Name]', 'Zoë'),
      set('[role=combo box][name=Size]', 'Large'),
      click('button[name=Order]'),
    );
    await expect.poll(() => received.pop()?.toString()).toBe('name=Zo%C3%AB&size=Large');
  });
});

describe("pgAdmin's Electron shell, without its server", () => {
  const place = workplace(({ desktop }) => desktop.launch(ensurePgAdmin(), testFlags));

  test('changes its settings in a second window', async () => {
    await place.turnTo('Fatal Error');
    // The page sets up its button only after it has shown the log.
    await place.steps(['wait_for', { text: 'Runtime Environment' }], click('button[name^=Configure]'));
    await place.turnTo('pgAdmin 4 Runtime Configuration');
    await place.steps(waitFor('[role=check box]:nth(1)', 'checked'));
    await place.confirmed('set_value', { selector: 'spinner[name=Timeout]', value: '45' });
    await place.confirmed('set_value', { selector: '[role=check box]:nth(1)', value: false });
    await place.steps(click('button[name=Save]'));
    await expect
      .poll(place.read('.config/pgadmin4/config.json'))
      .toMatch(/"connectionTimeout": 45,\s+"openDocsInBrowser": false/);
  });
});
