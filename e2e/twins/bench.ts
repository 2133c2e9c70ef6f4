import path from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import type { Hands } from '../../native/conformance/twins/person.ts';
import {
  cellsNotListed,
  confirmedShare,
  faultsOf,
  runTwins,
  type TwinBench,
  type TwinResult,
} from '../../native/conformance/twins/run-twins.ts';
import type { TwinCase, TwinFixture } from '../../native/conformance/twins/twin-case.ts';
import type { TwinToolkit } from '../../native/faithful/table.ts';
import { serveHost } from '../rig/agent.ts';
import type { TestDesktop } from '../rig/desktop.ts';

/** Mutter's type for every Wayland popup. */
const DROPDOWN_MENU = 9;
const ENTERS_MS = 200;
const SHIFTED = '~!@#$%^&*()_+{}|:"<>?';
const UNSHIFTED = "`1234567890-=[]\\;',./";
const NAMED = { ' ': 'space', '\n': 'enter', '\t': 'tab' };

/** For GNOME. The played person is so quick that their clicks would overtake keys that are still with IBus. */
export const WITHOUT_IBUS = { ibus: false };

/** The display's own keyboard and mouse, with a US layout. */
export function handsOf({ person }: TestDesktop): Hands {
  const chordFor = (character) => {
    const key = UNSHIFTED[SHIFTED.indexOf(character)] ?? character.toLowerCase();
    return NAMED[character] ?? (key === character ? key : `shift+${key}`);
  };
  return async (events) => {
    for (const event of events) {
      if (event.type === 'move') await person.move(event.to);
      else if (event.type === 'button') await person.button(event.button, event.down);
      else if (event.type === 'key') await person.key(event.key, event.down);
      else if (event.type === 'text') for (const one of event.text) await person.press(chordFor(one));
    }
    if (events.some(({ type, down }) => type === 'button' && !down)) await person.untilClickArrives();
  };
}

/** Under Wayland, a fixture counts places from the corner of its own surface. */
export function onScreen(fixture: TwinFixture, { gnome }: TestDesktop, window: number): TwinFixture {
  if (!gnome) return fixture;
  async function place(part) {
    const [own, all] = await Promise.all([fixture.place(part), gnome.windows()]);
    const { area, isX11 } = all.find(({ handle }) => handle === window);
    if (!own || isX11) return own;
    // Keys that come before the pointer has entered a list are undone by that.
    if (part === 'Options') return pause(ENTERS_MS, own);
    const popup = own.inPopup?.length && all.findLast(({ type }) => type === DROPDOWN_MENU);
    if (popup)
      return { x: Math.round(own.inPopup[0]) + popup.area.x, y: Math.round(own.inPopup[1]) + popup.area.y };
    return { x: own.x + area.x, y: own.y + area.y };
  }
  return { ...fixture, place };
}

/** A tool's reply, as the twin test reads it. */
export function asReply({ field, code, text }) {
  return { confirmed: field('effect') === 'confirmed', route: field('route'), error: code, text };
}

/** Agents on a host that starts when the first is asked for. `rule` has a rule's `app`, and `origins` for a page. */
export function callersOn(desktop: TestDesktop, rule: object, windowOf: () => number | Promise<number>) {
  const clients = { 'act and input': ['see', 'act', 'input'], 'act alone': ['see', 'act'] };
  const nameOf = (abilities) => abilities.replaceAll(' ', '-');
  const allow = Object.entries(clients).map(([client, can]) => ({
    client: nameOf(client),
    ...rule,
    can,
  }));
  let host, agent;
  return {
    async caller(abilities: keyof typeof clients) {
      host ??= await serveHost({ env: desktop.env, home: path.join(desktop.home, 'twins'), allow });
      await agent?.close();
      const own = (agent = await host.agent({ client: nameOf(abilities) }));
      return async (tool, args) => asReply(await own.call(tool, { window: await windowOf(), ...args }));
    },
    close: async () => host?.close(),
  };
}

export interface TwinSetUp {
  jobs: readonly TwinCase[];
  start(): Promise<Omit<TwinBench, 'toolkit'> & { close(): Promise<void> }>;
}

/**
 * The twin test of one toolkit, on each of its fixtures. Only a `whole` run can show that the table lacks a cell.
 * `TWINS=text` runs the jobs with that in their fixture's name and their own.
 */
export function describeTwins(
  toolkit: TwinToolkit,
  fixtures: Record<string, TwinSetUp>,
  { whole = true } = {},
) {
  const only = new RegExp(process.env.TWINS ?? '');
  const all: TwinResult[] = [];
  for (const [name, setUp] of Object.entries(fixtures)) {
    const jobs = setUp.jobs.filter((job) => only.test(`${name}: ${job.name}`));
    if (!jobs.length) continue;
    describe(`twins in ${name}`, () => {
      let bench, results;
      beforeAll(async () => {
        bench = await setUp.start();
        results = await runTwins({ toolkit, ...bench }, jobs);
        all.push(...results);
      }, 900_000);
      afterAll(() => bench?.close());
      for (const [index, job] of jobs.entries())
        test(job.name, () => expect(faultsOf(toolkit, results[index]).join('\n')).toBe(''));
      test('at least 95% of what can be seen is confirmed', () => {
        const weak = results.filter(({ job, withInput }) => !job.invisible && !withInput.reply.confirmed);
        const said = weak.map(({ job, withInput }) => `${job.name}\n${withInput.reply.text}`).join('\n\n');
        console.info(
          `${name}: ${results.length} jobs, ${weak.length} with a visible effect not confirmed\n${said}`,
        );
        expect(confirmedShare(results)).toBeGreaterThanOrEqual(0.95);
      });
    });
  }
  if (whole && !process.env.TWINS)
    test(`the table has every cell that is faithful in ${toolkit}`, () =>
      expect(cellsNotListed(toolkit, all)).toEqual([]));
}
