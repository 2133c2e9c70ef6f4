import { expect, test } from 'vitest';
import { browserBench, named, pixelsOf } from './bench.ts';
import { likePages, readBothWays } from './like-pages.ts';
import { send } from './site.ts';

const bench = browserBench(() => []);

/** The lines that a snapshot has for a page of this body. */
async function read(body) {
  const agent = await bench.agent();
  await agent.go(bench.site.add(`<main aria-label="Main">${body}</main>`));
  const ref = (await agent.ok('find', { selector: '[name=Main]' })).ref('"Main"');
  const { text } = await agent.ok('snapshot', { ref });
  const lines = text.split('\n').slice(2);
  return { ...agent, lines: lines.map((line) => line.replace(/^ {2}- | \[ref=e\d+\]/g, '')) };
}

test('a sentence is one line, and is found whole or by its pieces', async () => {
  const { lines, ok } = await read('<p>Pay <b>12</b>.50 <u>to</u> <i>Ann</i>a</p>');
  expect(lines).toEqual(['text "Pay 12.50 to Anna"']);
  for (const search of [
    { text: '12.50 to' },
    { selector: 'text[name=Pay 12.50 to Anna]' },
    { selector: 'text[name=12]' },
  ])
    await ok('wait_for', { ...search, timeout_ms: 0 });
});

test('a name that is made of several pieces still fits one control', async () => {
  const { ok } = await read('<h1>New <i>order</i></h1><label>First <b>name</b> <input></label>');
  for (const selector of ['text[name=New order]', '[name=First name]'])
    expect((await ok('find', { selector })).text.match(/\[ref=/g)).toHaveLength(1);
});

test.each([
  ['<p>12</p><p>50</p>', ['12', '50']],
  ['<p>12<br>50</p>', ['12', '50']],
  ['<p>10<sup>2</sup></p>', ['10', '2']],
  ['<p><del>10</del><ins>8</ins></p>', ['10', '8']],
  ['<p style="display:flex"><b>12</b><b>50</b></p>', ['12" | "50']],
  ['<p><b>12</b><b style="margin-left:5px">50</b></p>', ['12 50']],
  ['<p><b>12</b><b style="margin-left:90px">50</b></p>', ['12', '50']],
])('texts that show apart are not run together: %s', async (body, texts) => {
  expect((await read(body)).lines).toEqual(texts.map((text) => `text "${text}"`));
});

test('headings, links of one name, and things to click say what they are', async () => {
  const links = ['Edit', 'Edit', 'Home'].map((name, at) => `<a href="/to/${at}">${name}</a>`).join('');
  const { lines } = await read(`<h2>Orders</h2>${links}<div onclick="">Open</div>
    <button aria-haspopup="menu">More</button><span tabindex="0" style="padding:9px"></span>`);
  expect(lines).toEqual([
    'text "Orders" [level=2]',
    'hyperlink "Edit" [to="/to/0"]',
    'hyperlink "Edit" [to="/to/1"]',
    'hyperlink "Home"',
    'group [clickable]',
    '    - text "Open"',
    'button "More" [opens=menu]',
    'group [clickable]',
  ]);
});

const twice = (make) => ['Ann', 'Ben'].map(make).join('');

test.each([
  [
    'divs',
    twice((name) => `<div><span>${name}</span> <button>Remove</button></div>`),
    'text "NAME" | button "Remove"',
  ],
  [
    'cards',
    twice((name) => `<div class=card><h3>${name}</h3><p>Desk</p><div><button>Remove</button></div></div>`),
    'text "NAME" [level=3] | "Desk" | button "Remove"',
  ],
  [
    'a table',
    `<table><caption></caption>${twice((name) => `<tr><td>${name}<td><td>7 <a href=/>Open</a><td><button>Remove</button>`)}</table>`,
    '    - data item "NAME" | "" | "7" hyperlink "Open" | button "Remove"',
  ],
  [
    'a list',
    `<ul>${twice((name) => `<li><input type=checkbox aria-label=Done> ${name} <button>Remove</button>`)}</ul>`,
    '    - list item: check box "Done" [unchecked] | "NAME" | button "Remove"',
  ],
])('a row of %s is one line with its buttons', async (_, body, line) => {
  expect((await read(body)).lines.slice(-2)).toEqual(
    ['Ann', 'Ben'].map((name) => line.replace('NAME', name)),
  );
});

test('what is found in a row comes with that row’s buttons, and a new row is told whole', async () => {
  const add = `${send('this.parentNode.firstChild.textContent')}; list.append(this.parentNode.cloneNode(true))`;
  const { ok } = await read(
    `<div id=list>${twice((name) => `<div><b>${name}</b> <button onclick="${add}">Copy</button></div>`)}</div>`,
  );
  const { text } = await ok('click', { ref: (await ok('find', { text: 'Ben' })).ref('button "Copy"') });
  await bench.received('Ben');
  expect(text).toMatch(/^\+ text "Ben" \[ref=e\d+\] \| button "Copy" \[ref=e\d+\]$/m);
});

test('a drop-down has its options on its line, and the browser’s own controls are one line that names them', async () => {
  const { lines, ok } = await read('<select aria-label=Size><option>S<option disabled>M<option>L</select>');
  expect(lines).toEqual(['combo box "Size": "S" [options="S", "M" (disabled), "L"]']);
  const { text } = await ok('snapshot');
  const own = /own controls: snapshot (.*)\)/.exec(text)[1].split(', ');
  const parts = await Promise.all(own.map((ref) => ok('snapshot', { ref })));
  expect([text, parts.map((part) => part.text).join()].map((one) => one.includes('Reload'))).toEqual([
    false,
    true,
  ]);
});

test.each([
  ['static', true],
  ['relative', true],
  ['absolute', false],
])('a %s button beyond a box that scrolls: offscreen is %s', async (position, offscreen) => {
  const { lines } = await read(`<div style="height:40px;overflow:auto"><div style="height:90px"></div>
    <button style="position:${position}">Far</button></div>`);
  expect(lines.at(-1).includes('[offscreen]')).toBe(offscreen);
});

test('marks are not drawn on a button that is scrolled out of a box', async () => {
  const { ok } = await read(
    `<body bgcolor=#00ff00><div style="height:40px;overflow:hidden"><div style="height:90px"></div><button>Far</button></div>`,
  );
  await expect
    .poll(async () => {
      const green = await pixelsOf(await ok('snapshot', { marks: true }), 0x00ff00);
      const { x, y } = green[0] ?? {};
      return green.filter((one) => one.x >= x && one.x < x + 100 && one.y >= y + 60 && one.y < y + 160)
        .length;
    })
    .toBe(100 * 100);
});

test('a spin box has the number that shows, whatever its aria-valuenow says', async () => {
  const { lines, ok } = await read(`<input role=spinbutton aria-label=Count aria-valuenow=0 value=7>
    <div role=spinbutton tabindex=0 aria-label=Zoom aria-valuenow=0>21%</div>`);
  expect(lines.slice(0, 2)).toEqual(['spinner "Count": "7"', 'spinner "Zoom": "21%"']);
  expect((await ok('set_value', { ...named('Count'), value: '12' })).field('effect')).toBe('confirmed');
});

test.each(['{ opacity: [0, 1] }', "{ translate: ['-300px', '0px'], easing: 'step-start' }"])(
  'a popup that comes in by %s is in the reply, and showing',
  async (frames) => {
    const comeIn = `toast.animate(${frames}, { delay: 250, duration: 60000, fill: 'backwards' }).startTime = document.timeline.currentTime`;
    const { ok } =
      await read(`<button onclick="this.disabled = true; toast.hidden = false; ${comeIn}">Save</button>
      <p id=toast hidden style="position:fixed;left:9px;top:50px">Saved</p>`);
    expect((await ok('click', named('Save'))).text).toMatch(/text "Saved" \[ref=e\d+\]$/m);
  },
);

test('suggestions that come 300 ms after the last key are in the reply', async () => {
  const offer =
    "clearTimeout(window.due); due = setTimeout(() => (offers.innerHTML = '<li role=option>' + this.value + 'on'), 300)";
  const { ok } = await read(
    `<input role=combobox aria-label=City oninput="${offer}"><ul id=offers role=listbox></ul>`,
  );
  expect((await ok('type', { ...named('City'), text: 'Ly' })).text).toContain('list item "Lyon"');
});

/** Once the server lets it, the page shows `Not booked` for a moment. */
const brief = `const flash = () => { note.textContent = 'Not booked';
  setTimeout(() => { note.textContent = ''; ${send("'gone'")} }, 200) }`;

async function letItFlash() {
  await expect.poll(() => bench.site.held).toHaveLength(1);
  bench.site.held.pop().end();
  await bench.received('gone');
}

test.each([
  ['snapshot', {}],
  ['click', named('Other')],
  ['find', { text: 'Other' }],
])('a message that came and went leads the next reply, of %s, and no later one', async (tool, args) => {
  const { ok } = await read(`<script>${brief}</script><p role=alert id=note></p><button>Other</button>
    <button onclick="this.disabled = true; fetch('/held').then(flash)">Book</button>`);
  await ok('click', named('Book'));
  await letItFlash();
  expect((await ok(tool, args)).text.split('\n')[1]).toBe('announced: "Not booked"');
  expect((await ok('snapshot')).text).not.toContain('Not booked');
});

test('nothing is told of what was announced while the person had the page', async () => {
  const { ok } = await read(
    `<script>${brief}; fetch('/held').then(flash)</script><p role=alert id=note></p>`,
  );
  await bench.operate('takeOver', 'usual');
  await letItFlash();
  await bench.operate('continueSession', 'usual');
  expect((await ok('snapshot')).text).not.toContain('Not booked');
});

test('a page that comes back from behind its dialog is no news, but for what has changed', async () => {
  const { ok } =
    await read(`${twice((name) => `<p>${name} <button onclick="window.line = this.parentNode; box.showModal()">Drop ${name}</button></p>`)}
    <p>Cleo</p><dialog id=box><button onclick="box.close(); line.remove()">Yes</button></dialog>`);
  await ok('click', named('Drop Ann'));
  const { text } = await ok('click', named('Yes'));
  expect(text).toContain('gone: text "Ann"');
  expect(text).not.toMatch(/Ben|Cleo/);
});

test('a page that is read by examples is the same as one that is read whole', async () => {
  const { go } = await bench.agent();
  const browser = await bench.openBrowser();
  try {
    for (const page of likePages()) {
      const route = bench.site.add(page);
      await go(route);
      const { byExamples, whole } = await readBothWays(browser, route);
      expect(byExamples).toEqual(whole);
    }
  } finally {
    browser.connection.close();
  }
}, 180_000);

test.each([0, 400])(
  'beside %i links, a text that is replaced all the time is in every reading',
  async (count) => {
    const tick =
      "const tick = () => { clock.textContent = 'Tick ' + performance.now(); setTimeout(tick) }; tick()";
    const { go, ok } = await bench.agent();
    await go(bench.site.add(`<p id=clock></p>${'<a href=/>Link</a>'.repeat(count)}<script>${tick}</script>`));
    for (let look = 0; look < 3; look++) expect((await ok('snapshot')).text).toContain('text "Tick ');
  },
);

test('the words on a canvas are read', async () => {
  const drawing = `const pen = c.getContext('2d'); pen.font = '20px sans-serif'; pen.fillText('Quarterly sales', 20, 60)`;
  const agent = await bench.agent();
  await agent.go(bench.site.add(`<canvas id=c></canvas><script>${drawing}</script>`));
  await agent.ok('wait_for', { text: 'Quarterly sales', timeout_ms: 40_000 });
  expect((await agent.ok('snapshot')).text).toMatch(/- area \[300x150 .*: "Quarterly sales"/);
});
