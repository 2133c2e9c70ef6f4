import { once } from 'node:events';
import { readlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { afterAll, beforeAll, expect } from 'vitest';
import { installChromium } from '../../browser/bench.ts';
import { windowsTitled } from '../../rig/desktop.ts';
import { servePage } from '../../twins/page-fixtures.ts';
import { click, press, set, type, waitFor } from '../workplace.ts';
import { promotedTask } from './rig.ts';

const FORM = `<!doctype html><meta charset=utf-8><title>New order</title><form method=post>
  <p><label>Customer <select name=customer><option><option>Acme Ltd<option>Baker<option>Zoë Berg</select></label>
  <p><label>Ship to: <input name=to></label> <label><input type=checkbox name=wrap> Gift wrap</label>
  <fieldset><legend>Delivery</legend>
    ${['Standard', 'Express', 'Pick-up'].map((name) => `<label><input type=radio name=by value=${name}> ${name}</label>`).join('')}
  </fieldset>
  <div id=lines></div><button type=button onclick=add()>Add line</button> <button>Place order</button></form>
  <script>
    const id = () => 'field-' + Math.floor(Math.random() * 1000);
    const add = () => lines.insertAdjacentHTML('beforeend',
      '<p><input id=' + id() + ' aria-label=Item name=item> <input id=' + id() + ' aria-label=Qty name=qty>');
    add();
  </script>`;

const STAFF = `<!doctype html><meta charset=utf-8><title>Staff</title><a href=/>Home</a>
  <table><tr><th>No<th>Person<th>Team<th>
    ${['Ann Berg', 'Ann Bergmann', 'Bo Li'].map((name, at) => `<tr><td>${at + 1}<td>${name}<td>Sales<td><button onclick="edit('${name}')">Edit</button>`).join('')}
  </table>
  <dialog><form method=post onsubmit="return confirm('Change ' + this.person.value + '?')">
    <h2></h2><input type=hidden name=person><input type=hidden name=grade>
    <p>Grade <button type=button onclick="grades.hidden = false">Pick a grade</button>
    <div id=grades hidden onclick="document.forms[0].grade.value = event.target.textContent; this.hidden = true">
      <div>Junior</div><div>Senior</div><div>Chief</div></div>
    <p><label>Photo <input type=file name=photo></label> <button>Save</button></form></dialog>
  <script>
    function edit(name) {
      document.forms[0].person.value = name;
      document.querySelector('dialog').ariaLabel = 'Edit ' + name;
      document.querySelector('dialog').showModal();
    }
  </script>`;

const orders = [];
const shop = createServer(async (request, response) => {
  const order = request.method === 'POST' && new URLSearchParams(await text(request));
  if (order) orders.push(order);
  const thanks =
    order && `<title>Done</title><h1>Order ${orders.length} placed for ${order.get('customer')}</h1>`;
  response
    .writeHead(200, { 'content-type': 'text/html; charset=utf-8' })
    .end(thanks || (request.url === '/staff' ? STAFF : FORM));
});
let tables;
beforeAll(async () => {
  await once(shop.listen(0, '127.0.0.1'), 'listening');
  tables = await servePage('tables');
});
afterAll(() => [shop.close(), tables.close()]);

async function launchBrowser({ desktop, agent, host }, ...args) {
  installChromium(desktop, []);
  const window = parseInt((await agent.ok('launch', { app: 'chromium', args })).field('window'));
  const pid = Number(readlinkSync(path.join(host.home, 'browsers/chromium/SingletonLock')).split('-').at(-1));
  async function close() {
    process.kill(pid, 'SIGTERM');
    await expect.poll(() => windowsTitled(desktop, 'Chromium$')).toEqual([]);
    await expect.poll(() => desktop.run('ps', '-o', 'stat=', `${pid}`).catch(() => 'Z')).toMatch(/^Z/);
  }
  return { window, close };
}

const items = (...rows) => rows.map(([item, qty]) => ({ item, qty }));

promotedTask('a web form with a list, a tick, a choice, and lines that are added one by one', {
  open: (place) => launchBrowser(place),
  async work({ steps }, { customer, ship_to: to, delivery, lines }) {
    await steps(['browser', { action: 'navigate', url: `http://127.0.0.1:${shop.address().port}/` }]);
    await steps(['browser', { action: 'reload' }], set('combo box[name=Customer]', customer));
    await steps(
      set('edit[name^=Ship to]', to),
      click('[role=check box]'),
      click(`[role=radio button][name=${delivery}]`),
    );
    for (const [index, { item, qty }] of lines.entries()) {
      if (index) await steps(click('button[name=Add line]'));
      await steps(set(`edit[name=Item]:nth(${index})`, item), set(`edit[name=Qty]:nth(${index})`, qty));
    }
    await steps(click('button[name=Place order]'), ['wait_for', { text: 'placed' }]);
  },
  async saved(_, { customer, ship_to: to, gift_wrap: wrap, delivery, lines }) {
    await expect.poll(() => orders.length).toBe(1);
    expect([...orders.pop()]).toEqual([
      ['customer', customer],
      ['to', to],
      ...(wrap ? [['wrap', 'on']] : []),
      ['by', delivery],
      ...lines.flatMap(Object.entries),
    ]);
  },
  inspect(written) {
    expect(written).not.toContain('field-');
    expect(written).toMatch(/BrowserNavigate[^]*go: reload[^]*once: true\n.*Place order[^]*finally: true/);
  },
  shown: {
    customer: 'Baker',
    ship_to: 'Mill Road',
    gift_wrap: 'yes',
    delivery: 'Express',
    lines: items(['Nut', '30'], ['Bolt', '12']),
  },
  others: [
    {
      customer: 'Acme Ltd',
      ship_to: 'Pier 9',
      gift_wrap: '',
      delivery: 'Standard',
      lines: items(['Tape', '1']),
    },
    {
      customer: 'Zoë Berg',
      ship_to: '東京',
      gift_wrap: 'x',
      delivery: 'Pick-up',
      lines: items(['Oil', '2'], ['Rope', '2'], ['Oil', '7']),
    },
    {
      customer: 'Baker',
      ship_to: '{a} "b"',
      gift_wrap: '',
      delivery: 'Express',
      lines: items(['A', '1'], ['B', '2']),
    },
  ],
});

promotedTask('a page that was open: the button of a row, a list with no roles, a file and a question', {
  async open(place) {
    for (const name of ['a.png', 'b c.png']) place.write(name, 'picture');
    return launchBrowser(place, `http://127.0.0.1:${shop.address().port}/staff`);
  },
  can: ['exec'],
  async work({ steps, ok }, { person, pick_a_grade: grade, photo }) {
    await steps(
      click(`[name=${person}]:row >> button`),
      click('button[name=Pick a grade]'),
      click(`text[name=${grade}]`),
    );
    await steps(['browser', { action: 'upload', selector: 'button[name^=Photo]', files: [photo] }]);
    await steps(click('button[name=Save]'), ['browser', { action: 'accept' }]);
    await ok('wait_for', { text: 'placed' });
  },
  async saved(_, { person, pick_a_grade: grade, photo }) {
    await expect.poll(() => orders.length).toBe(1);
    expect(Object.fromEntries(orders.pop())).toEqual({ person, grade, photo: path.basename(photo) });
  },
  shown: { person: 'Ann Bergmann', pick_a_grade: 'Senior', photo: '~/a.png' },
  others: [
    { person: 'Ann Berg', pick_a_grade: 'Chief', photo: '~/b c.png' },
    { person: 'Bo Li', pick_a_grade: 'Junior', photo: '~/a.png' },
    { person: 'Ann Bergmann', pick_a_grade: 'Chief', photo: '~/b c.png' },
  ],
});

async function openGrid(place, scene) {
  const app = await launchBrowser(place, tables.address);
  await expect.poll(() => tables.fixture.show(scene).then(() => true, Boolean.bind(null, false))).toBe(true);
  return app;
}

promotedTask('AG Grid: a row that is reached by scrolling, and one of its cells', {
  open: (place) => openGrid(place, 'grid to edit'),
  async work({ steps }, { sku, name }) {
    await steps(
      ['scroll', { selector: '[role=data grid]', direction: 'down', amount: 12 }],
      waitFor(`[name=${sku}]`),
    );
    await steps(click(`[name=${sku}]`), click(`[name=Part ${sku.slice(4)}]`, { count: 2 }));
    await steps(type(name, { selector: '[role=data grid] >> edit', replace: true }), press('enter'));
  },
  saved: (_, { sku, name }) =>
    expect.poll(tables.fixture.model).toMatchObject({ selected: [sku], edited: [sku, name] }),
  inspect: (written) => expect(written).not.toMatch(/ag-\d|Scroll/),
  shown: { sku: 'SKU-34', name: 'Washer' },
  others: [
    { sku: 'SKU-2', name: 'Hinge' },
    { sku: 'SKU-57', name: 'Latch, brass' },
    { sku: 'SKU-21', name: 'Zoë' },
  ],
});
