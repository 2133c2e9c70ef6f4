// Trees, pictures and tables, and the size of a snapshot.
import assert from 'node:assert/strict';
import { launchOrderForm } from '../../rig/fixtures.ts';
import { applications, test, withInstances } from './arena.ts';
import { laterMedian, printTable, race, standings, until, US } from './race.ts';

const readers = [US, 'cua-driver', 'floor'];
/** How many times faster than cua-driver each must be. */
const targets = { Tree: 4, 'Tree with image': 4, Screenshot: 1 };
let changes = 0;

/** Changes a window. Gives a text that only a tree read after this can hold. */
async function change(floor, app) {
  const isField = ({ role, states }) => role === 'text' && states.has('editable') && states.usable;
  const isPage = ({ node, name }) => node.app.toolkit === 'chromium' && name === 'Submit';
  const { node } = (app.changed ??= await floor.find(app, (found) => isField(found) || isPage(found)));
  if (node.app.toolkit !== 'chromium') {
    await node.act('EditableText', 'SetTextContents', 's', `Change ${++changes}`);
    return `Change ${changes}`;
  }
  const status = `Submitted ${(await until(app.state)).orders.length + 1}`;
  await node.act('Action', 'DoAction', 'i', 0);
  await floor.find(app, ({ name }) => name === status);
  return status;
}

/** A turn that changes the contestant's window, and checks that what `read` gives is new. */
function reading({ floor }, app, read, { text = true, image = false } = {}) {
  return async () => {
    // A covered Chromium stops updating its tree.
    await floor.activate(app);
    const written = await change(floor, app);
    return async () => {
      const reply = await read(app);
      if (text) assert(reply.text.includes(written), `"${written}" is not in: ${reply.text}`);
      if (image) assert(reply.images.length ?? reply.images, 'There is no image.');
    };
  };
}

function treeTurns(arena, apps) {
  const { agent, cua, floor } = arena;
  return {
    [US]: reading(arena, apps[US], ({ window }) => agent.ok('snapshot', { window })),
    'cua-driver': reading(arena, apps['cua-driver'], cua.tree),
    floor: reading(arena, apps.floor, floor.tree, { text: false }),
  };
}

/** Sizes, and which of the named controls that cua-driver lists are not in the snapshot. */
async function compareSnapshots({ host, floor }, app, theirs, View) {
  // A new session's refs count from 1, as cua-driver's numbers do.
  const agent = await host.agent();
  let page = await agent.ok('snapshot', { window: app.window, view: View });
  let ours = page.text;
  for (let cursor; (cursor = /cursor "(.*)"/.exec(page.text)?.[1]); ours += page.text)
    page = await agent.ok('snapshot', { window: app.window, cursor });
  await agent.close();
  const showing = new Set((await floor.tree(app)).map(({ name }) => name));
  // U+FFFC stands for a child in the text of a page's wrappers.
  const named = JSON.parse(theirs.structuredJson).elements.filter(({ label }) =>
    /[^\s\ufffc]/.test(label ?? ''),
  );
  const absent = named.filter(
    ({ label }) => !ours.includes(JSON.stringify(label.trim().slice(0, 60)).slice(1, -1)),
  );
  const lacking = absent.filter(({ label }) => showing.has(label));
  const [own, peer] = [ours, theirs.text].map((text) => Buffer.byteLength(text));
  return {
    View,
    [`${US}, bytes`]: own,
    'cua-driver, bytes': peer,
    Share: (own / peer).toFixed(2),
    'Its named controls': named.length,
    'Left out as hidden': absent.length - lacking.length,
    'Left out, though showing':
      lacking.map(({ role, label }) => `${role} ${JSON.stringify(label)}`).join(', ') || 'none',
  };
}

function treeAndImageTurns(arena, apps) {
  const { agent, cua, floor } = arena;
  const turn = (name, read, checks = { image: true }) => reading(arena, apps[name], read, checks);
  return {
    [US]: turn(US, ({ window }) => agent.ok('snapshot', { window, image: true })),
    'cua-driver': turn('cua-driver', (app) =>
      cua.tree(app, { timeout_ms: 20_000, include_screenshot: true }),
    ),
    floor: turn('floor', (app) => Promise.all([floor.tree(app), floor.screenshot(app)]), { text: false }),
  };
}

function pictureTurns(arena, apps, computerUse) {
  const { agent, cua, floor } = arena;
  const turn = (name, read) => reading(arena, apps[name], read, { text: false, image: true });
  return {
    [US]: turn(US, ({ window }) => agent.ok('snapshot', { window, view: 'image' })),
    'cua-driver': turn('cua-driver', (app) =>
      cua.call('get_window_state', app, { include_accessibility_tree: false }),
    ),
    'computer-use-mcp': computerUse && turn('floor', () => computerUse.call('get_screenshot')),
    floor: turn('floor', async (app) => ({ images: [await floor.screenshot(app)] })),
  };
}

test('trees and pictures', async ({ desktop, host, agent, cua, computerUse, floor }) => {
  const tables = { Tree: [], 'Tree with image': [], Screenshot: [], 'Size of a snapshot': [] };
  for (const [Window, launch] of Object.entries(applications)) {
    await withInstances({ desktop, agent }, launch, readers, async (apps) => {
      const arena = { agent, cua, floor };
      const run = async (title, turns) =>
        tables[title].push({ Window, ...standings(await race(turns), targets[title]) });
      await run('Tree', treeTurns(arena, apps));
      await run('Tree with image', treeAndImageTurns(arena, apps));
      // It takes the whole screen after a fixed second's wait, so one row tells all.
      await run('Screenshot', pictureTurns(arena, apps, !tables.Screenshot.length && computerUse));
      await floor.activate(apps[US]);
      const theirs = await cua.tree(apps[US]);
      for (const view of ['control', 'compact']) {
        const sizes = await compareSnapshots({ host, floor }, apps[US], theirs, view);
        tables['Size of a snapshot'].push({ Window, ...sizes });
      }
    });
  }
  for (const [title, rows] of Object.entries(tables)) printTable(title, rows);
});

test('tables', async ({ desktop, agent, cua, floor }) => {
  const rows = [];
  for (const Toolkit of ['gtk', 'qt'] as const) {
    const launch = (count) => () => launchOrderForm(desktop, Toolkit, { rows: count });
    await withInstances({ desktop, agent }, launch(2000), readers, (apps) =>
      withInstances({ desktop, agent }, launch(20_000), [US], async (long) => {
        const arena = { agent, cua, floor };
        const turns = treeTurns(arena, apps);
        // cua-driver's walk is cut short after a second, often before it has reached the change.
        turns['cua-driver'] = reading(arena, apps['cua-driver'], (app) => cua.tree(app, {}), {
          text: false,
        });
        const { long: longTimes, ...times } = await race({ ...turns, long: treeTurns(arena, long)[US] });
        const growth = laterMedian(longTimes) / laterMedian(times[US]);
        rows.push({ Toolkit, ...standings(times), 'With 20,000 rows': `× ${growth.toFixed(1)}` });
      }),
    );
  }
  printTable('A window with a 2,000-row table', rows);
});
