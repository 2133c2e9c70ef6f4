import { expect, test } from 'vitest';
import { browserBench } from './bench.ts';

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
  ['<p style="display:flex"><b>12</b><b>50</b></p>', ['12', '50']],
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
