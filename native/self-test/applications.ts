// Windows' own programs, worked by the tools that an agent has. Each is judged by a file or by what a server received.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import path from 'node:path';
import { EditorTrial } from '../conformance/editor-cases.ts';
import { Absent, runTrials } from '../conformance/trials.ts';
import { until } from '../conformance/until.ts';
import type { WindowInfo } from '../port/index.ts';
import { notepadOn } from '../win32/notepad.ts';
import { fieldOf, type Bench, type Part } from './bench.ts';

type Use = (tool: string, args?: Record<string, unknown>) => Promise<string>;
type Task = (bench: Bench, signal: AbortSignal) => Promise<string>;

const TASK_MS = 120_000;

const scratchName = () => `deskhand-${randomUUID().slice(0, 8)}`;
const asPart =
  (name: string, task: Task): Part =>
  (bench) =>
    runTrials([[name, (signal) => task(bench, signal), undefined, TASK_MS]], bench.stop);

/** Gives the way to work a new window. With `title`, nothing is sent to a window that does not have it. */
async function launch(bench: Bench, names: string[], args: string[], title = '') {
  const { desktop, stop } = bench;
  const app = (await desktop.processes.installed(stop)).find(({ app }) => names.includes(app))?.app;
  if (!app) throw new Absent(`${names[0]} is not installed.`);
  const agent = await bench.agent(names, ['see', 'act', 'input', 'launch', 'exec', 'window']);
  // The rest of a reply may list the person's files.
  const call: Use = async (tool, given = {}) => {
    const { text, isError } = await agent.call(tool, given);
    if (isError || text.startsWith('still waiting')) throw new Error(`${tool}: ${text.split('\n')[0]}`);
    return text;
  };
  const handle = parseInt(fieldOf(await call('launch', { app, args }), 'window') ?? '');
  const listed = async (): Promise<WindowInfo | undefined> =>
    (await desktop.windows.list(AbortSignal.timeout(TASK_MS))).find((one) => one.handle === handle);
  await until('its window to show what was opened', stop, async () =>
    (await listed())?.title.includes(title),
  );
  bench.afterwards(
    async () =>
      (await listed()) && desktop.windows.operate(handle, { type: 'close' }, AbortSignal.timeout(TASK_MS)),
  );
  const use: Use = (tool, given) => call(tool, { window: handle, ...given });
  return { use, handle, listed };
}

export const notepadPart: Part = async ({ desktop, folder, stop }) => {
  const editor = notepadOn(desktop);
  const file = path.join(folder, `${scratchName()}.txt`);
  await writeFile(file, editor.emptyFile);
  return runTrials(new EditorTrial(desktop, editor, file).cases(), stop);
};

export const saveAsPart = asPart('A new name', async (bench, signal) => {
  const { desktop, folder } = bench;
  // Notepad would put the file among the person's tabs, and they would be closed with it.
  if ((await desktop.windows.list(signal)).some(({ process }) => process.app === 'notepad'))
    throw new Error('Notepad is open. Close it, then run this again.');
  const [name, copy] = [scratchName(), path.join(folder, `${scratchName()}.txt`)];
  await writeFile(path.join(folder, `${name}.txt`), name);
  const { use, handle, listed } = await launch(bench, ['notepad'], [path.join(folder, `${name}.txt`)], name);
  await use('press', { keys: 'ctrl+shift+s' });
  const dialog = await until('the dialog', signal, async () =>
    (await desktop.windows.list(signal)).find(({ owner, modal }) => owner === handle && modal),
  ).catch(() => Promise.reject(new Absent('Notepad shows no dialog at Ctrl+Shift+S.')));
  // The id of the name's field is the same in every language.
  const reply = await use('set_value', {
    window: dialog.handle,
    selector: 'edit[id=1001|1148]',
    value: copy,
  });
  await use('press', { window: dialog.handle, keys: 'enter' });
  await until(
    'the file under its new name',
    signal,
    async () => existsSync(copy) && (await readFile(copy, 'utf8')).includes(name),
  );
  await until('Notepad to show it', signal, async () =>
    (await listed())?.title.includes(path.parse(copy).name),
  );
  await use('press', { keys: 'ctrl+w' });
  return `the file has it; set_value was ${fieldOf(reply, 'effect')}`;
});

export const calculatorPart = asPart('A product', async (bench) => {
  const { use } = await launch(bench, ['calculatorapp', 'calculator'], []);
  const effects = [];
  for (const key of ['num7', 'multiply', 'num6', 'equal'])
    effects.push(fieldOf(await use('click', { selector: `[id=${key}Button]` }), 'effect'));
  await use('wait_for', { selector: '[id=CalculatorResults][name~=42]', timeout_ms: 10_000 });
  return `it shows 42; the clicks were ${effects.join(', ')}`;
});

export const explorerPart = asPart('Renaming a file', async (bench, signal) => {
  const folder = path.join(bench.folder, scratchName());
  await mkdir(folder);
  // Without endings, the names are the same whether or not Explorer shows those.
  for (const name of ['first', 'second']) await writeFile(path.join(folder, name), name);
  const { use } = await launch(bench, ['explorer'], [folder], path.basename(folder));
  await use('click', { selector: '[role=list item][name=second]' });
  await use('press', { keys: 'f2' });
  await use('type', { text: 'third\n' });
  await until('the new name', signal, async () => existsSync(path.join(folder, 'third')));
  if ((await readFile(path.join(folder, 'third'), 'utf8')) !== 'second')
    throw new Error('Another file was renamed.');
  return 'the right file has the new name';
});

export const edgePart = asPart('A form', async (bench, signal) => {
  const [title, customer] = [scratchName(), 'Zoë 山田'];
  let received: string | null = null;
  const server = createServer((request, response) => {
    received ??= new URL(request.url ?? '', 'http://host').searchParams.get('customer');
    response.setHeader('content-type', 'text/html; charset=utf-8');
    response.end(
      `<title>${title}</title><form><input name=customer aria-label=Customer><button>Go</button></form>`,
    );
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  bench.afterwards(() => server.close().closeAllConnections());
  const { use } = await launch(
    bench,
    ['msedge'],
    [`http://127.0.0.1:${(server.address() as AddressInfo).port}/`],
    title,
  );
  const reply = await use('set_value', { selector: 'edit[name=Customer]', value: customer });
  await use('click', { selector: 'button[name=Go]' });
  await until('the form to arrive', signal, async () => received === customer);
  return `the server has it, by the ${fieldOf(reply, 'route')} route`;
});
