import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { afterAll, beforeAll, beforeEach, describe, expect, test } from 'vitest';
import { launchChromium, workplace } from '../apps/workplace.ts';
import { writePolicy } from '../rig/agent.ts';
import { browserBench, named } from './bench.ts';

const PAGE = `<!doctype html><meta charset=utf-8><title>Dispatch</title>
  <script>const say = (...what) => fetch('/said', { method: 'POST', body: JSON.stringify(what) })</script>
  <form onsubmit="say('sent', subject.value); return false"><input id=subject aria-label=Subject></form>
  <textarea id=chat aria-label=Chat onkeydown="if (event.key === 'Enter' && !event.shiftKey) {
    say('sent', value); value = ''; return false }"></textarea>
  <button onclick="say('chat', chat.value)">Report</button>
  <input aria-label=Code maxlength=5><input aria-label=Amount type=number>
  <select aria-label=Size><option>Small<option hidden>Huge</select>
  <div onclick="say(event.target.textContent || event.target.ariaLabel)">
    <button hidden>Wipe</button><button style="visibility:hidden">Purge</button>
    <p style="opacity:0">Saved</p><div style="opacity:0"><button>Shred</button></div>
    <div style="height:0;overflow:hidden"><button>Undo</button></div>
    <input aria-label=Override style="position:absolute;left:-9999px">
    <button id=cancel>Cancel</button><span id=box><button>Refund</button></span>
    <input type=checkbox aria-label=Agree style="opacity:0;position:absolute;left:-9999px">
  </div>
  <button onclick="cancel.hidden = true; box.style.opacity = 0">Hide</button>
  <button style="display:block;margin-top:3000px" onclick="say('Accept')">Accept</button>`;
const twoLines = 'Do not ship\nuntil Friday';

const said = [];
const server = createServer(async (request, response) => {
  if (request.method === 'POST') said.push(JSON.parse(await text(request)));
  response.writeHead(200, { 'content-type': 'text/html' }).end(PAGE);
});
const address = () => `http://127.0.0.1:${server.address().port}/`;
beforeAll(() => once(server.listen(0, '127.0.0.1'), 'listening'));
beforeEach(() => void (said.length = 0));
afterAll(() => void server.close().closeAllConnections());

/** `open` gives an agent on the page. It does not have the clipboard. */
function pageCases(open, { hidden, routes }) {
  test('a line break never sends: a one-line field refuses it, and a chat box holds it', async () => {
    const { ok, call } = await open();
    const subject = named('Subject', 'edit');
    expect((await call('set_value', { ...subject, value: twoLines })).code).toBe('invalid_request');
    for (const route of routes) {
      expect((await call('type', { ...subject, text: twoLines, route })).code).toBe('invalid_request');
      await ok('type', { ...named('Chat', 'edit'), text: twoLines, route, replace: true });
      await ok('click', named('Report', 'button'));
      await expect.poll(() => said).toEqual([['chat', twoLines]]);
      said.length = 0;
    }
    await ok('type', { ...subject, text: 'Parcel\n' });
    await expect.poll(() => said).toEqual([['sent', 'Parcel']]);
  });

  test('a value that is cut short is not confirmed', async () => {
    const { ok } = await open();
    const { field } = await ok('set_value', { ...named('Code', 'edit'), value: 'AB-123456' });
    expect([field('effect'), field('note')]).toEqual(['unverified', expect.stringContaining('"AB-12"')]);
  });

  test('what the page hides is not there; a check box behind its picture and what is scrolled away are', async () => {
    const { ok, call } = await open();
    for (const name of hidden) expect((await ok('find', named(name))).text, name).toMatch(/^found 0 /);
    expect((await ok('find', named('Agree'))).text).toMatch(/^found 1 /);
    const ref = (await ok('find', named('Cancel', 'button'))).ref('button "Cancel"');
    await ok('click', named('Hide', 'button'));
    expect((await call('click', { ref })).code).toBe('stale_observation');
    await ok('click', named('Accept', 'button'));
    await expect.poll(() => said).toEqual([['Accept']]);
  });
}

describe('by the protocol', () => {
  const bench = browserBench(() => []);
  async function open() {
    const agent = await bench.agent();
    await agent.ok('browser', { action: 'navigate', url: address() });
    return agent;
  }
  pageCases(open, {
    hidden: ['Wipe', 'Purge', 'Saved', 'Shred', 'Undo', 'Override'],
    routes: ['auto', 'background', 'foreground'],
  });

  test('a hidden option cannot be chosen, nor a button pressed that has faded out since it was read', async () => {
    const { ok, call } = await open();
    expect((await call('set_value', { ...named('Size'), value: 'Huge' })).code).toBe('not_found');
    const ref = (await ok('snapshot')).ref('button "Refund"');
    await ok('click', named('Hide', 'button'));
    expect((await call('click', { ref })).code).toBe('stale_observation');
    await ok('set_value', { ...named('Agree'), value: 'true' });
    await expect.poll(() => said).toEqual([['Agree']]);
  });
});

describe('by accessibility', () => {
  const place = workplace(({ desktop }) =>
    launchChromium(desktop, address(), { ACCESSIBILITY_ENABLED: '1' }),
  );
  async function open() {
    writePolicy(place.host.home, [{ app: '*', can: ['see', 'act', 'input'], actions_per_minute: 1000 }]);
    await expect
      .poll(async () => (await place.call('press', { keys: 'ctrl+c' })).code)
      .toBe('permission_denied');
    await place.ok('wait_for', { ...named('Subject', 'edit'), timeout_ms: 30_000 });
    return { ok: place.ok, call: place.call };
  }
  pageCases(open, { hidden: ['Wipe', 'Purge'], routes: ['auto'] });
});
