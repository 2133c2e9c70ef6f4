import path from 'node:path';
import { expect, test } from 'vitest';
import { packageRoot } from '../../native/helper/package-root.ts';

const named = (name) => ({ selector: `[name=${name}]:first` });
const keys = { route: 'foreground' };
const twoLines = 'Do not ship\nuntil Friday';

export function launchDispatch({ desktop }, toolkit, python = '/usr/bin/python3') {
  return desktop.launch(python, ['-B', path.join(packageRoot, 'e2e/fixtures/dispatch.py'), toolkit]);
}

/** What holds in every toolkit, judged by what e2e/fixtures/dispatch.py prints. `app()` is the running fixture. */
export function dispatchCases(place, app, { otherTabs = true, menuBar = true } = {}) {
  /** Gives a function that lists what the application has done since. */
  function watch() {
    const from = app().output().length;
    const events = () =>
      app()
        .output()
        .slice(from)
        .split('\n')
        .slice(0, -1)
        .map((line) => JSON.parse(line));
    const values = (name) => events().flatMap(([event, value]) => (event === name ? [value] : []));
    return { events, values, last: (name) => () => values(name).at(-1) };
  }
  const clear = (name) => place.ok('set_value', { ...named(name), value: '' });

  test('a one-line field refuses a line break or tab by every route, and gets nothing', async () => {
    await place.ok('wait_for', named('Subject'));
    const done = watch();
    const subject = named('Subject');
    const replies = [
      ...(await Promise.all(
        [twoLines, 'a\tb', 'last\n', 'a\rb'].map((value) => place.call('set_value', { ...subject, value })),
      )),
      await place.call('type', { ...subject, text: twoLines }),
      await place.call('type', { ...subject, text: twoLines, ...keys }),
      await place.call('type', { ...subject, text: twoLines, paste: true }),
      await place.call('type', { ...subject, text: twoLines, route: 'background' }),
      await place.call('type', { text: twoLines, ...keys }),
    ];
    for (const { code, field, text } of replies)
      expect([code, field('input_sent')], text).toEqual(['invalid_request', 'no']);
    expect(done.events()).toEqual([]);
  });

  test('Tab and a last line break stay keys', async () => {
    const done = watch();
    await place.ok('type', { ...named('Subject'), text: 'Parcel\tAB-1\n' });
    await expect.poll(() => done.values('sent')).toEqual(['AB-1']);
    expect(done.last('Subject')()).toBe('Parcel');
  });

  test('keys for a field that has text, and no focus, add to that text', async () => {
    await place.ok('set_value', { ...named('Subject'), value: 'Parcel' });
    const done = watch();
    // So quickly that two clicks in the field would be a double click.
    const step = (name) => ({ tool: 'type', ...named(name), text: '7', changes: false, ...keys });
    await place.ok('batch', { steps: ['Chat', 'Subject', 'Chat', 'Subject'].map(step) });
    await expect.poll(done.last('Subject')).toMatch(/^(77Parcel|Parcel77)$/);
  });

  test.each([{}, keys, { paste: true }])('a chat box gets line breaks as text, by %j', async (how) => {
    await clear('Chat');
    const done = watch();
    await place.confirmed('type', { ...named('Chat'), text: twoLines, ...how });
    await expect.poll(done.last('Chat')).toBe(twoLines);
    expect(done.values('sent')).toEqual([]);
  });

  test('a value never sends from a chat box, and a typed last line break sends it whole', async () => {
    const done = watch();
    await place.confirmed('set_value', { ...named('Chat'), value: 'a\tb\n' });
    await expect.poll(done.last('Chat')).toBe('a\tb\n');
    await place.ok('type', { ...named('Chat'), text: `${twoLines}\n`, replace: true });
    await expect.poll(() => done.values('sent')).toEqual([twoLines]);
  });

  test('a value that is cut short is said to be, and is not sent by its Enter', async () => {
    const done = watch();
    const set = await place.ok('set_value', { ...named('Code'), value: 'AB-123456' });
    expect([set.field('effect'), set.field('note')]).toEqual([
      'unverified',
      'The control does not hold the value. It now holds "AB-12".',
    ]);
    const typed = await place.call('type', { ...named('Code'), text: 'CD-123456\n', replace: true });
    expect(typed.text).toContain('so Enter was not pressed');
    expect([done.last('Code')(), done.values('sent')]).toEqual(['CD-12', []]);
  });

  test('a number is confirmed in another spelling, and never when it is rounded', async () => {
    const done = watch();
    const exact = await place.call('set_value', { ...named('Amount'), value: '0123456789012.50' });
    expect(exact.field('effect'), exact.text).toBe('confirmed');
    await expect.poll(done.last('Amount')).toBe(123456789012.5);
    for (const value of ['1.239', '5000000.004']) {
      const { field } = await place.ok('set_value', { ...named('Amount'), value });
      expect([field('effect'), field('note')]).toEqual([
        'unverified',
        expect.stringContaining('does not hold'),
      ]);
    }
    for (const value of ['0x10', '1.00000000000000000001'])
      expect((await place.call('set_value', { ...named('Amount'), value })).code).toBe('invalid_request');
    // GTK would otherwise round that last number when the field is next left, in the middle of another test.
    await place.confirmed('set_value', { ...named('Amount'), value: '1' });
    await expect.poll(done.last('Amount')).toBe(1);
  });

  test('what has never been shown cannot be found, read, worked or waited for', async () => {
    const done = watch();
    for (const name of ['Wipe', 'Override', 'Saved', 'Purge', 'Finish', 'Undo', 'Erase', 'Reset']) {
      expect((await place.ok('find', named(name))).text, name).toMatch(/^found 0 /);
      expect((await place.call('read_text', named(name))).code, name).toBe('not_found');
    }
    expect((await place.call('wait_for', { ...named('Saved'), timeout_ms: 50 })).code).toBe('timeout');
    expect((await place.call('click', named('Shred'))).code).toBe('not_found');
    for (const path of menuBar
      ? [
          ['File', 'Erase'],
          ['Admin', 'Reset'],
        ]
      : [['File', 'Erase']])
      expect((await place.call('menu', { path })).code).toBe('not_found');
    expect(done.events()).toEqual([]);
  });

  test('a closed menu, another tab and what is scrolled away can be worked', async () => {
    const done = watch();
    await place.ok('menu', { path: ['File', 'Export'] });
    await place.ok('click', named('Accept'));
    if (otherTabs) await place.ok('click', named('Archive'));
    await expect
      .poll(() => done.events().map(([event]) => event))
      .toEqual(['Export', 'Accept', ...(otherTabs ? ['Archive'] : [])]);
    await place.ok('wait_for', { selector: '[name=Nothing is open]' });
  });

  test('a minimised window can be worked', async () => {
    const done = watch();
    const ref = (await place.ok('snapshot')).ref('button "Cancel"');
    await place.ok('window', { action: 'minimize' });
    await place.ok('click', { ref });
    await place.ok('click', named('Refund'));
    await expect.poll(() => done.events().map(([event]) => event)).toEqual(['Cancel', 'Refund']);
    await place.ok('window', { action: 'activate' });
  });

  test('a ref is stale once its control, or what holds it, has been hidden', async () => {
    const done = watch();
    const seen = await place.ok('snapshot');
    await place.ok('click', named('Hide'));
    await place.ok('wait_for', { ...named('Cancel'), state: 'gone' });
    for (const ref of [seen.ref('button "Cancel"'), seen.ref('button "Refund"')])
      for (const tool of ['click', 'read_text'])
        expect((await place.call(tool, { ref })).code).toBe('stale_observation');
    expect(done.events()).toEqual([]);
  });
}
