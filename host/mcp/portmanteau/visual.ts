import { readdirSync, statSync } from 'node:fs';
import path from 'node:path';
import { Transformer } from '@napi-rs/image';
import { z } from 'zod';
import { centre, intersection, subtract, type Frame, type Rect } from '../../contract/index.ts';
import { sha256 } from '../../base/home.ts';
import { FRAMES_A_SECOND } from '../../recording/video/encoder.ts';
import { controlRecording } from '../../recording/index.ts';
import { readNamedFile, writeNamedFile } from '../../session/actions/files.ts';
import { chooseWindow, pause } from '../../session/queries/choose-window.ts';
import {
  cropFrame,
  inspectTarget,
  screenFrame,
  screenLayout,
  seeableWindows,
  windowFrame,
  type WindowFrame,
} from '../../session/queries/screen.ts';
import type { Call } from '../../session/pipeline/session.ts';
import { inRows, phraseOf } from '../../vision/phrases.ts';
import { textOnScreen } from '../compat/screen-text.ts';
import { pngOf, saveScreenshot } from '../compat/screenshot-file.ts';
import type { ToolCall } from '../tool.ts';
import { epochSeconds, needed, requestTool, success, type Result } from './define.ts';
import { selectorTarget } from './element-target.ts';
import { about, monitorArea, monitorList, offsetBy, rectOf } from './shapes.ts';
import { refuse } from '../compat/refusals.ts';

const colours = { red: [255, 0, 0], green: [0, 200, 0], blue: [0, 0, 255], yellow: [255, 220, 0] };
const SCALES = [0.5, 0.67, 0.75, 0.9, 1, 1.1, 1.25, 1.5, 1.75, 2];
const MAX_MATCHES = 10;
const edge = z.int().optional();

const input = z.strictObject({
  operation: z.enum([
    'screenshot',
    'extract_text',
    'find_image',
    'find_image_multi_scale',
    'find_image_feature_match',
    'describe_region',
    'highlight',
    'record',
    'record_to_gif',
  ] as const),
  window_handle: z.int().positive().optional(),
  monitor_index: z.int().min(0).optional(),
  region_left: edge,
  region_top: edge,
  region_right: edge,
  region_bottom: edge,
  image_path: z.string().optional(),
  template_path: z.string().optional(),
  output_path: z.string().optional(),
  format: z.enum(['png', 'jpg', 'jpeg']).default('png'),
  return_base64: z.boolean().default(false),
  language: z
    .string()
    .regex(/^\w+(\+\w+)*$/)
    .default('eng'),
  ocr_config: z.literal('--psm 6', 'cannot be changed: Deskhand finds the lines itself').optional(),
  ocr_provider: z
    .never('cannot be chosen: the system engine is used where there is one, else Tesseract')
    .optional(),
  threshold: z.number().min(0).max(1).default(0.8),
  control_id: z.string().optional(),
  color: z.enum(['red', 'green', 'blue', 'yellow']).default('red'),
  thickness: z.int().min(1).max(50).default(2),
  highlight_duration: z.number().optional(),
  duration: z
    .number()
    .min(1)
    .max(40, 'must be at most 40 seconds; the operator can record for longer')
    .default(10),
  fps: z.never('cannot be chosen').optional(),
});
type Args = z.output<typeof input>;

export const visualTool = requestTool({
  name: 'automation_visual',
  description:
    'Screenshots, OCR, template search and video of granted windows. A path outside the session folder needs the exec ability.',
  input,
  async run(call, args) {
    const { operation } = args;
    if (operation === 'highlight') return highlight(call, args);
    if (operation === 'record') return record(call, args);
    const look = {
      screenshot,
      extract_text: extractText,
      find_image: findImage,
      find_image_multi_scale: findImage,
    }[operation as string];
    if (!look)
      return refuse(
        call,
        `${operation} is not offered. Use find_image_multi_scale, get_window_state or record.`,
        'unsupported',
      );
    const data = await look(call, args);
    const monitors = monitorList(await screenLayout(call));
    const visual_metadata = { ...about(), engine: 'deskhand', monitor_count: monitors.length, monitors };
    const unwritten = args.output_path && call.session.context.restrictions.dryRun;
    return success(`${unwritten ? '[DRY RUN] Would execute' : 'Executed'} ${operation}.`, {
      ...data,
      timestamp: epochSeconds(),
      visual_metadata,
    });
  },
});

/** The part of the screen that was asked for, if it is less than `whole`. */
async function regionOf(call: Call, args: Args, windowArea?: Rect): Promise<Rect | undefined> {
  const { region_left: x, region_top: y, region_right: right, region_bottom: bottom } = args;
  const monitor = await monitorArea(call, args.monitor_index);
  if ([x, y, right, bottom].every((side) => side === undefined)) return windowArea ? undefined : monitor;
  const sides = await needed(call, args, 'region_left', 'region_top', 'region_right', 'region_bottom');
  const corner = offsetBy(windowArea ?? monitor, { x: sides.region_left, y: sides.region_top });
  return {
    ...corner,
    width: sides.region_right - sides.region_left,
    height: sides.region_bottom - sides.region_top,
  };
}

async function frameOf(call: Call, args: Args): Promise<WindowFrame> {
  const { window_handle: handle } = args;
  const taken = await (handle === undefined ? screenFrame(call) : windowFrame(call, handle));
  const region = await regionOf(call, args, handle === undefined ? undefined : taken.window.bounds);
  const frame = region ? cropFrame(taken.frame, region) : taken.frame;
  return frame ? { ...taken, frame } : refuse(call, 'The region is empty, or outside the picture.');
}

/** The file's path; none in a dry run. */
async function store(call: Call, bytes: Uint8Array, { output_path, format }: Args): Promise<string | null> {
  return output_path
    ? ((await writeNamedFile(call, output_path, bytes)) ?? null)
    : saveScreenshot(call, bytes, 'screenshot', format);
}

async function screenshot(call: Call, args: Args) {
  const { frame, window } = await frameOf(call, args);
  const picture = await pngOf(frame, window);
  const bytes = args.format === 'png' ? picture.bytes : await new Transformer(picture.bytes).jpeg(90);
  return {
    image_b64: args.return_base64 ? bytes.toString('base64') : null,
    screenshot_path: args.return_base64 && !args.output_path ? null : await store(call, bytes, args),
    size: bytes.length,
    capture_provenance: { ...picture.provenance, sha256: sha256(bytes) },
  };
}

async function imageOf(call: Call, args: Args) {
  const { image_path: name } = args;
  return name ? { name, bytes: await readNamedFile(call, name) } : (await frameOf(call, args)).frame;
}

async function extractText(call: Call, args: Args) {
  const { session, progress } = call;
  const { window_handle: handle, language } = args;
  const languages = language.split('+');
  const fromFile = async () => {
    const { page } = await session.context.vision.read(
      await imageOf(call, args),
      progress.signal,
      session.desktop.native.ocr,
      languages,
    );
    return inRows(page.filter((words) => words.length).map(phraseOf)).flat();
  };
  const windowArea = async () =>
    handle === undefined ? undefined : (await chooseWindow(call, { handle })).bounds;
  const lines = args.image_path
    ? await fromFile()
    : await textOnScreen(call, handle, { languages, region: await regionOf(call, args, await windowArea()) });
  const scores = lines.flatMap(({ words }) => words.flatMap((word) => word.confidence ?? []));
  const confidence = scores.length
    ? Math.round((100 * scores.reduce((sum, score) => sum + score)) / scores.length)
    : -1;
  return { text: lines.map(({ text }) => text).join('\n'), confidence, language };
}

async function findImage(call: Call, args: Args) {
  const { template_path: name } = await needed(call, args, 'template_path');
  const { threshold } = args;
  const template = { name, bytes: await readNamedFile(call, name) };
  const scales = args.operation === 'find_image' ? [1] : SCALES;
  const matches = await call.session.context.vision.match(
    await imageOf(call, args),
    { template, threshold, scales },
    call.progress.signal,
  );
  const [best] = matches;
  if (args.operation === 'find_image') {
    const best_match = best
      ? { confidence: best.score, location: { ...centre(best.box), ...rectOf(best.box) } }
      : null;
    return { found: !!best, threshold, best_match };
  }
  const listed = matches.slice(0, MAX_MATCHES).map(({ box, score, scale }) => {
    const { x: center_x, y: center_y } = centre(box);
    return { center_x, center_y, confidence: score, scale, width: box.width, height: box.height };
  });
  return { found: !!best, match_count: matches.length, matches: listed };
}

function outlined(frame: Frame, box: Rect, { color, thickness }: Args): Frame {
  const inner = {
    x: box.x + thickness,
    y: box.y + thickness,
    width: box.width - 2 * thickness,
    height: box.height - 2 * thickness,
  };
  const pixels = Buffer.from(frame.pixels);
  const ink = Uint8Array.of(...colours[color], 255);
  for (const side of subtract(box, inner).flatMap((part) => intersection(part, frame.source) ?? [])) {
    for (let row = 0; row < side.height; row++) {
      const start = ((side.y - frame.source.y + row) * frame.width + side.x - frame.source.x) * 4;
      pixels.fill(ink, start, start + side.width * 4);
    }
  }
  return { ...frame, pixels };
}

async function highlight(call: Call, args: Args): Promise<Result> {
  const { window_handle, control_id } = await needed(call, args, 'window_handle', 'control_id');
  const target = selectorTarget({ control_id });
  const bounds = target && (await inspectTarget(call, window_handle, target)).control?.bounds;
  if (!bounds) return refuse(call, 'That control is not on the screen.', 'target_unavailable');
  const { frame, window } = await windowFrame(call, window_handle);
  const { bytes } = await pngOf(outlined(frame, bounds, args), window);
  const file_path = await store(call, bytes, { ...args, format: 'png' });
  return success('Marked the control on a picture.', {
    file_path,
    element: { control_id, ...rectOf(bounds) },
    timestamp: epochSeconds(),
  });
}

async function record(call: ToolCall, args: Args): Promise<Result> {
  if (args.output_path)
    return refuse(
      call,
      'output_path is not offered for record: the video goes into a recording.',
      'unsupported',
    );
  const { recorder } = call.services;
  const window = args.window_handle ?? (await seeableWindows(call))[0]?.handle;
  await controlRecording(call, recorder, { action: 'start', window, video: true });
  await pause(call, args.duration * 1000);
  const report = await controlRecording(call, recorder, { action: 'stop' });
  const folder = path.join(report?.folder ?? '', 'video');
  const segments = readdirSync(folder)
    .sort()
    .map((name) => path.join(folder, name));
  const size_mb = segments.reduce((bytes, file) => bytes + statSync(file).size, 0) / 2 ** 20;
  const timing = {
    duration: args.duration,
    fps: FRAMES_A_SECOND,
    frames: Math.round(args.duration * FRAMES_A_SECOND),
  };
  return success('Recorded the window.', { path: segments[0], segments, ...timing, size_mb });
}
