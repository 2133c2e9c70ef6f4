import { describe, expect, test } from 'vitest';
import { browserBench, named, pixelsOf } from './bench.ts';
import { typeAddress } from './person.ts';

const RED = 0xff0000;
const can = ['see', 'act', 'input'];
const bench = browserBench(({ origin }) => [
  { app: 'chromium', client: 'limited', can: [...can, 'launch'], origins: [origin] },
]);

const blocked = { selector: '[name^="Navigation blocked"]' };

describe('a grant for origins', () => {
  test('neither shows nor works a frame of another origin, by any route', async () => {
    const usual = await bench.agent();
    await usual.go('/form');
    await usual.ok('wait_for', named('Street', 'edit'));
    await usual.plain.ok('release');
    const { ok, call } = await bench.agent('limited');
    const seen = await ok('snapshot', { image: true });
    expect(seen.text).toContain('edit "Name"');
    expect(seen.text).not.toMatch(/Street|Address and search/);
    expect(await pixelsOf(seen, RED)).toEqual([]);
    expect(await pixelsOf(seen, 0xffffff)).not.toEqual([]);
    const { redactions, source_rect: source, scale } = JSON.parse(seen.field('capture_provenance'));
    const { rect } = redactions.find(({ reason }) => reason.includes('frame'));
    const point = { x: (rect.x - source.x + 20) * scale, y: (rect.y - source.y + 20) * scale };
    const refused = [
      await call('click', { ...point, observation: seen.field('observation') }),
      await call('click', { ...named('Order', 'button'), route: 'foreground' }),
      await call('press', { keys: 'ctrl+l', route: 'foreground' }),
      await call('type', { ...named('Order', 'button'), text: '\tx\t ' }),
    ];
    expect(refused.map(({ code }) => code)).toEqual(Array(4).fill('permission_denied'));
    expect(bench.site.sent).toEqual([]);
  });

  test('withholds the dialog of a blank frame that another origin made', async () => {
    const { ok, go } = await bench.agent('limited');
    await go('/nested');
    await expect.poll(() => bench.site.held).toHaveLength(1);
    bench.site.held.pop().end();
    let text;
    await expect.poll(async () => (text = (await ok('snapshot')).text)).toContain('dialog "Alert"');
    await ok('browser', { action: 'dismiss' });
    expect(text).not.toContain('Private words');
  });

  test('neither shows nor works a page that is outside them', async () => {
    const usual = await bench.agent();
    await usual.go('/exits');
    await usual.go('/away');
    await usual.plain.ok('release');
    const { ok, call, plain } = await bench.agent('limited');
    const left = await ok('browser', { action: 'tabs' });
    expect(left.text).toContain('[outside the grant]');
    const url = `${bench.site.other}/unasked`;
    const refused = [
      await call('snapshot', { image: true }),
      await call('read_text'),
      await call('click', named('Spend', 'button')),
      await call('press', { keys: 'tab' }),
      await call('browser', { action: 'navigate', url }),
      await plain.call('launch', { app: 'chromium', args: [url] }),
    ];
    expect(refused.map(({ code }) => code)).toEqual(Array(6).fill('permission_denied'));
    const listed = [
      await plain.ok('list_windows'),
      await plain.ok('request_access', { task: 'Look', apps: ['chromium'] }),
    ];
    expect(JSON.stringify([left, refused, listed])).not.toMatch(/Private words|Page private/);
    expect(bench.site.requested).not.toContain('/unasked');
    expect(bench.site.sent).toEqual([]);
    expect((await ok('browser', { action: 'back' })).field('tab')).toContain('/exits');
    await expect.poll(async () => (await plain.ok('list_windows')).text).toContain('"Page exits - Chromium"');
  });

  test('lets the person go anywhere during a take-over, and holds again afterwards', async () => {
    const { ok, go } = await bench.agent('limited');
    const route = bench.site.add(`<a autofocus href="${bench.site.other}/private">Leave</a>`);
    await go(route);
    await bench.operate('takeOver', 'limited');
    try {
      await typeAddress(bench.desktop, bench.window, `${bench.site.other}/theirs`);
      await expect.poll(() => bench.site.elsewhere).toContain('GET /theirs');
    } finally {
      await bench.operate('continueSession', 'limited');
    }
    await go(route);
    await ok('click', named('Leave', 'hyperlink'));
    await ok('wait_for', blocked);
    expect(bench.site.elsewhere).not.toContain('GET /private');
  });

  test('is shown in the prompt and on the grant', async () => {
    const { plain, call } = await bench.agent('asking');
    const origins = [bench.site.origin];
    const asked = plain.ok('request_access', { task: 'Order', apps: ['chromium'], origins });
    expect(await bench.answer('allow')).toMatchObject({ origins });
    await asked;
    await expect
      .poll(() => bench.state.sessions.flatMap(({ grants }) => grants))
      .toMatchObject([{ origins }]);
    expect((await call('browser', { action: 'navigate', url: bench.site.other })).code).toBe(
      'permission_denied',
    );
  });
});

describe('under origins, nothing goes elsewhere', () => {
  const button = (script) => `<button onclick="${script}">Go</button>`;
  const form = (to, more) =>
    `<form action="${to}" ${more}><input name=pay value=1><button>Go</button></form>`;
  const redirect = (status, to) =>
    bench.site.add((_request, response) => response.writeHead(status, { location: to }).end());
  const framed = (html) => `<iframe src="${bench.site.add(html)}"></iframe>`;
  const routes = {
    'a link': (to) => `<a href="${to}">Go</a>`,
    'a link to a new tab': (to) => `<a target=_blank href="${to}">Go</a>`,
    'a redirect': (to) => `<a href="${redirect(302, to)}">Go</a>`,
    'a form': (to) => form(to, 'method=post'),
    'a form that is redirected': (to) => form(redirect(307, to), 'method=post'),
    'a form into a new tab': (to) => form(to, 'method=post target=_blank'),
    'a form into a frame': (to) => `${form(to, 'method=post target=sink')}<iframe name=sink></iframe>`,
    'a query into a frame': (to) => `${form(to, 'target=sink')}<iframe name=sink></iframe>`,
    'a form into a frame that is made for it': (to) =>
      form(
        to,
        `method=post target=new onsubmit="document.body.append(Object.assign(document.createElement('iframe'), { name: 'new' }))"`,
      ),
    'a form in a frame': (to) => framed(form(to, 'method=post')),
    'window.open': (to) => button(`open('${to}', '', 'popup')`),
    'window.open with no opener': (to) => button(`open('${redirect(302, to)}', '', 'noopener')`),
    'a script, later': (to) => button(`setTimeout(() => (location = '${to}'), 700)`),
    'a meta refresh': (to) =>
      `<a href="${bench.site.add(`<meta http-equiv=refresh content="0;${to}">`)}">Go</a>`,
  };
  /** A tab that opened for nothing closes again, and until then may be the one that shows. */
  const told = ({ call }) =>
    expect.poll(async () => (await call('snapshot')).text).toContain('Navigation blocked');

  test.each(Object.keys(routes))('by %s', async (route) => {
    const agent = await bench.agent('limited');
    await agent.go(bench.site.add(routes[route](`${bench.site.other}/taken`)));
    await agent.ok('click', named('Go'));
    await told(agent);
    expect(bench.site.elsewhere).toEqual([]);
    await expect
      .poll(async () => (await agent.ok('browser', { action: 'tabs' })).text.split('\n'))
      .toHaveLength(1);
  });

  test('by a middle click', async () => {
    const { ok, go, call } = await bench.agent('limited');
    await go(bench.site.add(`<a href="${bench.site.other}/taken">Go</a>`));
    const clicked = await ok('click', { ...named('Go'), button: 'middle' });
    let said = clicked.text;
    await expect
      .poll(async () => (said += (await call('snapshot')).text))
      .toContain('kept from going elsewhere');
    expect(bench.site.elsewhere).toEqual([]);
  });

  test.each(['', 'target=_blank'])('by a service worker of the other origin %s', async (target) => {
    const { add, other } = bench.site;
    const worker = add((_request, response) =>
      response
        .writeHead(200, { 'content-type': 'text/javascript' })
        .end('onfetch = (event) => event.respondWith(fetch(event.request))'),
    );
    const usual = await bench.agent();
    const url =
      other +
      add(
        `<script>navigator.serviceWorker.register('${worker}'); navigator.serviceWorker.ready.then(() => document.write('Ready'))</script>`,
      );
    await usual.ok('browser', { action: 'navigate', url });
    await usual.ok('wait_for', { text: 'Ready' });
    await usual.go(add(form(redirect(307, `${other}/taken`), `method=post ${target}`)));
    await usual.plain.ok('release');
    const agent = await bench.agent('limited');
    await agent.ok('click', named('Go'));
    await told(agent);
    expect(bench.site.elsewhere).not.toContain('POST /taken');
  });

  test('by the address that is navigated to, or launched', async () => {
    const { call, plain } = await bench.agent('limited');
    const url = `${bench.site.origin}/away`;
    expect((await call('browser', { action: 'navigate', url })).code).toBe('permission_denied');
    const launched = await plain.ok('launch', { app: 'chromium', args: [url] });
    expect(launched.text).toContain('outside the granted origins');
    expect(bench.site.elsewhere).toEqual([]);
    await bench.closeWindow(parseInt(launched.field('window')));
  });

  test('and a run whose form was stopped fails', async () => {
    const { go, plain } = await bench.agent('limited');
    await go(bench.site.add(form(`${bench.site.other}/taken`, 'method=post')));
    await plain.ok('release');
    const steps = [
      {
        intent: 'Pay',
        action: { type: 'Invoke', scope: 'page', selector: '>> button[name=Go]' },
        expect: { type: 'Always' },
      },
    ];
    const anchors = { page: { type: 'Browser', process: 'chromium' } };
    const yaml = JSON.stringify({ name: 'pay', anchors, phases: [{ name: 'pay', mount: ['page'], steps }] });
    expect((await plain.call('workflow', { action: 'run', yaml })).text).toContain(
      'kept from going elsewhere',
    );
    expect(bench.site.elsewhere).toEqual([]);
  });

  test("but a page's own requests and frames do", async () => {
    const { add, other } = bench.site;
    const widget = add('<form method=post action=/inner></form><script>document.forms[0].submit()</script>');
    const { go } = await bench.agent('limited');
    await go(
      add(
        `<img src="${other}/logo"><script>fetch('${other}/count', { method: 'POST' })</script><iframe src="${other}${widget}"></iframe>`,
      ),
    );
    await expect
      .poll(() => bench.site.elsewhere)
      .toEqual(expect.arrayContaining(['GET /logo', 'POST /count', 'POST /inner']));
  });
});
