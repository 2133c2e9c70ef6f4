import { copyFileSync, mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { centre, contains, flatten } from '../../../host/contract/index.ts';
import { startHost } from '../../../host/index.ts';
import { press } from '../../../host/session/actions/press.ts';
import { type } from '../../../host/session/actions/type.ts';
import { parseChords } from '../../../host/keys/chord.ts';
import { readScreen } from '../../../host/session/queries/read-screen.ts';
import { snapshot } from '../../../host/session/queries/snapshot.ts';
import { writePolicy } from '../../rig/agent.ts';
import { startTestDesktop } from '../../rig/desktop.ts';
import { launchLibreOffice } from '../../rig/libreoffice.ts';

const themes = {
  light: { GTK_THEME: 'Adwaita', QT_STYLE_OVERRIDE: 'adwaita' },
  dark: { GTK_THEME: 'Adwaita:dark', QT_STYLE_OVERRIDE: 'adwaita-dark' },
};

/** None of these was looked at while the reader was tuned. `opens` are the keys of two menus and a dialog. */
const applications = {
  Geany: {
    launch: (desktop, env) => desktop.launch('geany', ['--no-terminal'], env),
    opens: ['alt+f', 'alt+e', 'ctrl+h'],
  },
  FeatherPad: {
    launch: (desktop, env) => desktop.launch('featherpad', [], env),
    opens: ['alt+f', 'alt+e', 'ctrl+shift+p'],
  },
  'LibreOffice Calc': {
    launch: (desktop, env) => launchLibreOffice(desktop, 'localc', env),
    opens: ['alt+f', 'alt+e', 'ctrl+h'],
  },
};

const labelled = new Set([
  'text',
  'menu',
  'menu item',
  'tab item',
  'check box',
  'radio button',
  'header item',
]);

/** Only letters and digits count, in their exact case. */
const spelling = (text) => text.replace(/[^\p{L}\p{N}]/gu, '');

async function working(launch, env = {}, prepare = (_home) => {}) {
  const desktop = await startTestDesktop();
  onTestFinished(() => desktop.close());
  const home = path.join(desktop.home, 'deskhand');
  writePolicy(home, [{ app: '*', can: ['see', 'act', 'input'] }]);
  prepare(home);
  const host = await startHost({ home, env: desktop.env, port: false });
  onTestFinished(() => host.close());
  const { window } = await launch(desktop, env);
  const session = host.engine.sessions.open({ client: 'test', toolSet: 'test' });
  const run = (work, request = {}) => session.call('test', {}, (call) => work(call, { window, ...request }));
  /** The window once two pictures of it, a poll apart, are the same. */
  async function settled() {
    let last;
    await expect
      .poll(
        async () => {
          const before = last?.picture.provenance.sha256;
          last = await run(snapshot, { image: true });
          return last.tree.nodes().length > 10 && before === last.picture.provenance.sha256;
        },
        { interval: 1100 },
      )
      .toBe(true);
    return last;
  }
  return { run, settled };
}

/** The labels that the tree says are showing in the topmost window. A name too long for its box is an icon's. */
function visibleLabels({ tree, observation }) {
  const [top] = observation.family;
  return flatten(tree.root).filter(
    (node) =>
      labelled.has(node.role) &&
      node.window === undefined &&
      !node.offscreen &&
      spelling(node.name) &&
      tree.holderOf(node).handle === top.handle &&
      node.bounds?.width >= 4.5 * node.name.length &&
      contains(top.bounds, centre(node.bounds)),
  );
}

describe.each(Object.entries(applications))('%s', (name, { launch, opens }) => {
  test.each(Object.entries(themes))(
    'has at least nine in ten of its visible labels read, in %s',
    async (theme, env) => {
      const { run, settled } = await working(launch, env);
      const missed = [];
      let count = 0;
      for (const keys of [undefined, ...opens]) {
        if (keys) await run(press, { chords: parseChords(keys) });
        const labels = visibleLabels(await settled());
        const words = (await run(readScreen)).lines.flatMap((line) => line.words);
        for (const { name: label, bounds } of labels) {
          const read = words
            .filter(({ box }) => contains(bounds, centre(box)))
            .map(({ text }) => text)
            .join(' ');
          if (!spelling(read).includes(spelling(label))) missed.push(`${label.trim()} → ${read}`);
        }
        count += labels.length;
        if (keys && keys !== opens.at(-1)) await run(press, { chords: parseChords('escape escape') });
      }
      console.log(`${name}, ${theme}: ${count - missed.length} of ${count}. Missed: ${missed.join('; ')}`);
      expect(count).toBeGreaterThan(40);
      expect(missed.length / count).toBeLessThanOrEqual(0.1);
    },
  );
});

test('benchmark: reading again after a small change is at least 5 times faster than the first read', async () => {
  const { run } = await working((desktop) => desktop.launch('gtk3-widget-factory'));
  await expect.poll(async () => (await run(snapshot)).tree.nodes().length).toBeGreaterThan(100);
  async function timed(request?) {
    const began = performance.now();
    const { lines } = await run(readScreen, request);
    return { ms: Math.round(performance.now() - began), text: lines.map(({ text }) => text).join('\n') };
  }
  const first = await timed();
  const again = [];
  for (const text of ['alpha', 'bravo', 'delta', 'hotel', 'tango']) {
    await run(type, { target: { selector: 'edit:first' }, text: ` ${text} `, replace: true });
    // The read that counts is the one that finds the change, once the application has painted it.
    let read;
    await expect.poll(async () => (read = await timed()).text, { timeout: 15_000 }).toContain(text);
    again.push(read);
  }
  const { ms } = again.sort((a, b) => a.ms - b.ms)[2];
  console.log(
    `First read ${first.ms} ms; again ${ms} ms, the median of 5: ${(first.ms / ms).toFixed(1)} times faster.`,
  );
  expect(first.ms / ms).toBeGreaterThanOrEqual(5);
});

test('a language in the settings is read with its own letters', async () => {
  const { run } = await working(
    (desktop) => desktop.launch('mousepad', ['--disable-server']),
    {},
    (home) => {
      mkdirSync(path.join(home, 'tessdata'));
      copyFileSync(
        '/usr/share/tesseract-ocr/5/tessdata/deu.traineddata',
        path.join(home, 'tessdata', 'deu.traineddata'),
      );
      writeFileSync(
        path.join(home, 'settings.json'),
        JSON.stringify({ version: 1, ocr_languages: ['deu', 'eng'] }),
      );
    },
  );
  await run(type, { target: { ref: 'mousepad/editor/text' }, text: '\n  Größe ändern\n' });
  await expect
    .poll(async () => (await run(readScreen)).lines.map(({ text }) => text).join(' '))
    .toContain('Größe ändern');
});
