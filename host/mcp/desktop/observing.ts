import { z } from 'zod';
import { centre, isOnScreen, type Control } from '../../contract/index.ts';
import { awaitWindow, chooseWindow, pause } from '../../session/queries/choose-window.ts';
import { inspectTarget, screenLayout } from '../../session/queries/screen.ts';
import { listWindows } from '../../session/queries/windows.ts';
import { version } from '../../base/version.ts';
import { findPhrase } from '../../vision/phrases.ts';
import { textOnScreen } from '../compat/screen-text.ts';
import { controlTypeOf } from '../compat/uia-names.ts';
import { between, point, scope, target, view } from './arguments.ts';
import { desktopTool, misuse } from './define.ts';
import { boxOf, nodeOf, windowNode } from './nodes.ts';
import { elementAim, hasTarget, matchOf, observedWindow } from './targets.ts';
import { screenshot } from './trees.ts';

const MAX_OCR_MATCHES = 3;

export const healthTool = desktopTool({
  name: 'health',
  description: 'Whether the host is working, with the active window and the size of the screen.',
  readOnly: true,
  input: z.strictObject({}),
  async run(call) {
    const { platform, input } = call.session.desktop.native;
    const active = (await listWindows(call)).find((window) => window.active);
    if (active) call.session.landmarks.note(active);
    const sends = input.hearsPerson();
    return {
      platform: { win32: 'Windows', x11: 'Linux', gnome: 'Linux', mock: 'Mock' }[platform],
      powershell: null,
      deskhand: version,
      mode: 'persistent',
      uiAutomation: true,
      screenshot: true,
      sendInput: sends,
      postmessage: sends,
      homing: true,
      ocr: 'lazy',
      failsafe: true,
      activeWindow: active ? windowNode(active) : null,
      virtualScreen: (await screenLayout(call)).bounds,
    };
  },
});

export const listWindowsTool = desktopTool({
  name: 'list_windows',
  description: 'Lists top-level windows.',
  readOnly: true,
  input: z.strictObject({ includeInvisible: z.boolean().default(false), maxWindows: between(1, 200, 50) }),
  async run(call, { includeInvisible, maxWindows }) {
    const windows = (await listWindows(call))
      .filter((window) => includeInvisible || isOnScreen(window))
      .slice(0, maxWindows);
    for (const window of windows) call.session.landmarks.note(window);
    return { windows: windows.map((window) => windowNode(window, { depth: 1 })) };
  },
});

export const elementInfoTool = desktopTool({
  name: 'element_info',
  description: 'All that is known of one control, by its id or a screen point.',
  readOnly: true,
  input: z.strictObject({ ...point, ...target, ...view }),
  async run(call, args) {
    const screen = { x: args.x ?? 0, y: args.y ?? 0 };
    const under = () =>
      args.activate ? observedWindow(call, args) : chooseWindow(call, matchOf(args), screen);
    const aim = args.elementId
      ? await elementAim(call, args.elementId, args)
      : { window: (await under()).handle, target: { screen } };
    const { control, holder } = await inspectTarget(call, aim.window, aim.target);
    const element = control ? nodeOf(control, holder, call.session.refs) : windowNode(holder);
    return { element, ...(!args.elementId && { point: screen }) };
  },
});

function controlBeneath(control: Control | undefined) {
  if (!control) return null;
  const { name, automationId = '', className = '', bounds } = control;
  return { controlType: controlTypeOf(control), name, automationId, className, boundingBox: boxOf(bounds) };
}

export const ocrTool = desktopTool({
  name: 'ocr',
  description:
    'Reads the text in the picture of a window, with screen positions. With query, gives where it is and the control beneath.',
  readOnly: true,
  input: z.strictObject({
    ...scope,
    ...target,
    maxWidth: between(0, 7680, 1920),
    query: z.string().optional(),
  }),
  async run(call, args) {
    const { query } = args;
    const window =
      hasTarget(args) || args.scope === 'active_window' ? await observedWindow(call, args) : undefined;
    const lines = await textOnScreen(call, window?.handle);
    const { fields } = await screenshot(call, window, args.maxWidth);
    const matches = lines.flatMap((line) => {
      const [phrase] = query?.trim() ? findPhrase([line], query) : [];
      if (!phrase) return [];
      const word = { text: phrase.text, ...centre(phrase.box) };
      return [
        { line: line.text, word, boundingBox: boxOf(phrase.box), control: controlBeneath(line.control) },
      ];
    });
    return {
      action: 'ocr',
      text: lines.map(({ text }) => text).join('\n'),
      lines: lines.map(({ text, box, words }) => ({
        text,
        boundingBox: boxOf(box),
        words: words.map((word) => ({ text: word.text, ...word.box })),
      })),
      image: fields.path,
      imageBounds: fields.bounds,
      source: window ? 'window' : 'desktop',
      ...(query && { query, matched: matches.slice(0, MAX_OCR_MATCHES) }),
      ...(query && !matches.length && { note: 'No line holds that text.' }),
    };
  },
});

export const waitForTool = desktopTool({
  name: 'wait_for',
  description: 'Waits for a window with this title to appear, or to go. Running out of time is not an error.',
  readOnly: true,
  input: z.strictObject({
    windowTitle: z.string(),
    appear: z.boolean().default(true),
    timeoutMs: between(100, 60_000, 5000),
    intervalMs: between(50, 5000, 250).describe('The longest gap between looks; a change is seen at once'),
  }),
  async run(call, { windowTitle: title, appear, timeoutMs }) {
    if (!title.trim()) throw misuse('windowTitle is required for wait_for.');
    const began = performance.now();
    const met = await awaitWindow(call, { title }, { appear, timeoutMs });
    const waitedMs = Math.round(performance.now() - began);
    return { action: 'wait_for', found: met ? appear : !appear, waitedMs, ...(!met && { timedOut: true }) };
  },
});

export const waitTool = desktopTool({
  name: 'wait',
  description: 'Waits for a while.',
  readOnly: true,
  input: z.strictObject({ milliseconds: between(1, 30_000, 500) }),
  async run(call, { milliseconds }) {
    await pause(call, milliseconds);
    return { action: 'wait', milliseconds };
  },
});
