import { mkdtempSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { loadWorkflow } from '../../host/workflow/format/load.ts';
import { step } from '../rig/workflows.ts';
import { browserBench } from './bench.ts';
import { send } from './site.ts';

const bench = browserBench(() => []);
const at = (selector) => ({ scope: 'tab', selector });

async function run(steps, { selector, params = {}, folders } = {}) {
  const anchors = {
    browser: { type: 'Browser', process: 'chromium' },
    tab: { type: 'Tab', parent: 'browser', selector },
  };
  const declared = Object.keys(params).map((name) => ({ name }));
  const phases = [{ name: 'main', mount: ['tab'], steps }];
  const yaml = JSON.stringify({
    name: 'page',
    params: declared,
    defaults: { retry: 'none' },
    anchors,
    phases,
  });
  const { plain } = await bench.agent();
  if (folders) {
    const workflow = loadWorkflow({ yaml }).hash;
    const rule = { workflow, app: 'chromium', can: ['see', 'act', 'input'], folders };
    const { revision, rules } = bench.state.policy;
    await bench.operator.call('saveRules', { revision, rules: [...rules, rule] });
  }
  return plain.call('workflow', { action: 'run', yaml, params });
}

const opening = (page) =>
  step({ type: 'BrowserNavigate', scope: 'tab', url: bench.site.origin + bench.site.add(page) });

test('a value that fits two buttons presses neither, and keys go to the field that is named', async () => {
  const page = `<label>Name <input id=who autofocus></label><label>Amount <input id=amount></label>
    <button onclick="${send("['Anna Berg', who.value, amount.value]")}">Pay Anna Berg</button><div style="height:3000px"></div>
    <button onclick="${send("['Ann', who.value, amount.value]")}">Pay Ann</button>`;
  const paying = (operator) => [
    opening(page),
    step({ type: 'PressKey', ...at('>> edit[name=Amount]'), key: '7' }),
    step({ type: 'TypeText', ...at('*'), text: '5' }),
    step({ type: 'Invoke', ...at(`>> button[name${operator}Pay {param.who}]`) }),
  ];
  expect((await run(paying('^='), { params: { who: 'Ann' } })).code).toBe('ambiguous');
  expect((await run(paying('='), { params: { who: 'Ann' } })).field('status')).toBe('completed');
  await bench.received(['Ann', '', '75']);
});

test.each([
  ['an alert', `<button onclick="setTimeout(() => alert('Card declined'), 50)">Pay</button>`],
  [
    'a dialog of the page',
    `<button onclick="box.showModal()">Pay</button><dialog id=box><p>Card declined</p></dialog>`,
  ],
])('%s that the run opened fails it, and the page’s own banner does not', async (_, page) => {
  const banner = '<div role=dialog aria-label=Cookies><button>Fine</button></div>';
  const press = (markup) =>
    run([opening(banner + markup), step({ type: 'Invoke', ...at('>> button[name=Pay]') })]);
  expect((await press(page)).text).toMatch(/^completion_unknown: .*Card declined/);
  expect((await press('<button>Pay</button>')).field('status')).toBe('completed');
});

test('an anchor that fits two tabs fails, unless it says which', async () => {
  const { ok } = await bench.agent();
  const route = bench.site.add(`<button onclick="${send('location.search')}">Send</button>`);
  for (const query of ['?one', '?two'])
    await ok('browser', { action: 'open', url: bench.site.origin + route + query });
  const sending = [step({ type: 'Invoke', ...at('>> button[name=Send]') })];
  expect((await run(sending, { selector: `[url~="${route}?"]` })).code).toBe('ambiguous');
  await run(sending, { selector: `[url$="${route}?one"]` });
  await bench.received('?one');
});

const transfers = `<input type=file aria-label=File onchange="this.files[0].text().then((text) => ${send('text')})">
  <a href=/report>Report</a>`;

test('a workflow downloads and uploads in its rule’s folder, with no exec, and replaces no file', async () => {
  const folder = mkdtempSync(path.join(bench.desktop.home, 'orders-'));
  writeFileSync(path.join(folder, 'report.txt'), 'old');
  const saving = (to, key) => step({ type: 'Download', ...at('>> link[name=Report]'), path: to, key });
  const steps = [
    opening(transfers),
    saving(folder, 'file'),
    saving(`${folder}/may/`),
    saving(`${folder}/named.txt`),
    step({ type: 'Upload', ...at('>> [name=File]'), files: ['{output.file}'] }),
    saving(`${folder}/report.txt`),
  ];
  expect((await run(steps, { folders: { write: [folder] } })).text).toMatch(/report.txt" already exists/);
  await bench.received('figures');
  const files = readdirSync(folder, { recursive: true }).filter((name) => name.endsWith('.txt'));
  expect(
    Object.fromEntries(files.map((name) => [name, readFileSync(path.join(folder, name), 'utf8')])),
  ).toEqual({
    'report.txt': 'old',
    'report (1).txt': 'figures',
    'may/report.txt': 'figures',
    'named.txt': 'figures',
  });
});

test('a run whose click brought a file says where that is', async () => {
  const steps = [opening(transfers), step({ type: 'Click', ...at('>> link[name=Report]') })];
  const { text } = await run(steps, { folders: {} });
  expect(readFileSync(/downloads.*?"(\/[^"]+)"/.exec(text)?.[1] ?? text, 'utf8')).toBe('figures');
});
