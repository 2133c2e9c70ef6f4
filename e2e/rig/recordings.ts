import { spawnSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { Recording } from '../../host/recording/recording.ts';

/** The bytes of every file in a folder and below it, as one text to search. */
export function everythingUnder(folder) {
  return readdirSync(folder, { recursive: true })
    .map((name) => path.join(folder, name))
    .filter((file) => statSync(file, { throwIfNoEntry: false })?.isFile())
    .map((file) => readFileSync(file, 'latin1'))
    .join('\n');
}

/** Writes a made-up recording with the real writer. It has `pictures` different frames of `size`. */
export async function writeRecording(
  folder,
  { steps = 3, size = { width: 8, height: 8 }, title = 'Order', pictures = steps, ending = 'task' } = {},
) {
  mkdirSync(folder, { recursive: true });
  const agent = { sessionId: 's-1', client: 'made-up', toolSet: 'deskhand' };
  const recording = new Recording('r', folder, {
    deskhand: '0',
    platform: 'mock',
    agent,
    task: title,
    startedBy: 'agent',
  });
  const bounds = { x: 0, y: 0, ...size };
  const window = { handle: 1, process: { pid: 1, app: 'form' } };
  let pixels;
  const sight = (step) => {
    const shade = Math.floor((step * pictures) / steps);
    if (pixels?.[0] !== shade % 256)
      pixels = Buffer.alloc(4 * size.width * size.height, Uint8Array.of(shade, 200, 0, 255));
    const frame = { ...size, pixels, source: bounds, method: 'made up', maybeCovered: false, redactions: [] };
    const tree = { id: 'w', role: 'window', name: title, value: String(shade), enabled: true, children: [] };
    return { shot: Promise.resolve({ frame, window, time: new Date() }), tree };
  };
  const began = Date.now();
  for (let step = 0; step < steps; step++) {
    const draft = {
      by: 'agent',
      verb: 'click',
      target: `button "Item ${step}"`,
      startedAt: began + 100 * step,
      durationMs: 40,
      app: 'form',
      window: { handle: 1, title, pid: 1, bounds },
      control: { id: 'b', role: 'button', name: `Item ${step}`, bounds },
      selector: `[role=button][name="Item ${step}"]`,
      action: { type: 'click' },
      route: 'semantic',
      effect: 'confirmed',
      log: ['waiting for the button to be enabled'],
    };
    recording.addStep(draft, sight(step), sight(step + 1));
    await new Promise((stored) => {
      const unsubscribe = recording.changes.subscribe(() => stored(unsubscribe()));
    });
  }
  await recording.stop(ending);
  return folder;
}

export function rewriteLog(folder, change) {
  const file = path.join(folder, 'trajectory.jsonl');
  writeFileSync(file, change(readFileSync(file)));
}

/** How many frames ffprobe can decode. */
export function framesInVideo(file) {
  const asked = '-v quiet -count_frames -show_entries stream=nb_read_frames -of csv=p=0'.split(' ');
  return Number(spawnSync('ffprobe', [...asked, file]).stdout) || 0;
}

export async function download(operator, { id }) {
  const parts = [];
  for (let piece; (piece = await operator.call('readDownload', { id }));)
    parts.push(Buffer.from(piece, 'base64'));
  return Buffer.concat(parts);
}

export async function importInto(operator, bytes) {
  return operator.call('importRecording', {
    upload: await operator.call('upload', { data: bytes.toString('base64') }),
  });
}
