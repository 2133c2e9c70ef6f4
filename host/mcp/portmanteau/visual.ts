import { readdirSync, statSync } from 'node:fs';
import path from 'node:path';
import { z } from 'zod';
import { centre, intersection, subtract, type Frame, type Rect } from '../../contract/index.ts';
import { sha256 } from '../../base/home.ts';
import { FRAMES_A_SECOND } from '../../recording/video/encoder.ts';
import { controlRecording } from '../../recording/index.ts';
import { writeNamedFile } from '../../session/actions/files.ts';
import { pause } from '../../session/queries/choose-window.ts';
import { inspectTarget, screenLayout, seeableWindows, windowFrame } from '../../session/queries/screen.ts';
import type { Call } from '../../session/pipeline/session.ts';
import { pngOf, saveScreenshot } from '../compat/screenshot-file.ts';
import type { ToolCall } from '../tool.ts';
import { epochSeconds, flatTool, needed, requestTool, resultOf, success, type Result } from './define.ts';
import { selectorTarget } from './element-target.ts';
import {
  formatField,
  frameOf,
  imageFile,
  inAnyCase,
  inFormat,
  languageField,
  linesIn,
  linesOnScreen,
  sourceFields,
} from './pictures.ts';
import { about, monitorList, rectOf } from './shapes.ts';
import { refuse } from '../compat/refusals.ts';

const colours = { red: [255, 0, 0], green: [0, 200, 0], blue: [0, 0, 255], yellow: [255, 220, 0] };
const SCALES = [0.5, 0.67, 0.75, 0.9, 1, 1.1, 1.25, 1.5, 1.75, 2];
const MAX_MATCHES = 10;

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
  ...sourceFields,
  monitor_index: z.int().min(0).optional(),
  template_path: z.string().optional(),
  output_path: z.string().optional(),
  format: formatField,
  return_base64: z.boolean().default(false),
  language: languageField,
  ocr_config: z.string().default('--psm 6'),
  ocr_provider: z.string().optional(),
  threshold: z.number().min(0).max(1).default(0.8),
  control_id: z.string().optional(),
  color: inAnyCase(['red', 'green', 'blue', 'yellow']),
  thickness: z.int().min(1).max(50).default(2),
  highlight_duration: z.number().min(0).default(3),
  duration: z
    .number()
    .min(1)
    .max(40, 'must be at most 40 seconds; the operator can record for longer')
    .default(10),
  fps: z.int().min(1).max(60).default(10),
});
type Args = z.output<typeof input>;

export const visualTool = requestTool({
  name: 'automation_visual',
  description:
    'Screenshots, OCR, template search and video of granted windows. A path outside the session folder needs the exec ability.',
  input,
  onlyLooks: ({ operation, output_path }) => operation !== 'record' && !output_path,
  inert: ['ocr_config', 'ocr_provider', 'highlight_duration', 'fps'],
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

export const windowScreenshotTool = flatTool({
  name: 'cua_computer_use_screenshot',
  description: 'A picture of one window, in base64.',
  readOnly: true,
  input: z.strictObject({ window_handle: z.int().positive(), format: formatField }),
  async run(call, args) {
    const result = await resultOf(call, visualTool, {
      ...args,
      operation: 'screenshot',
      return_base64: true,
    });
    if (result.status !== 'success') return result;
    return { ...result, data: { ...(result.data as object), compat: 'claude-computer-use-window-only' } };
  },
});

/** The file's path; none in a dry run. */
async function store(call: Call, bytes: Uint8Array, { output_path, format }: Args): Promise<string | null> {
  return output_path
    ? ((await writeNamedFile(call, output_path, bytes)) ?? null)
    : saveScreenshot(call, bytes, 'screenshot', format);
}

async function screenshot(call: Call, args: Args) {
  const { frame, window } = await frameOf(call, args);
  const picture = await pngOf(frame, window);
  const bytes = await inFormat(picture.bytes, args.format);
  return {
    image_b64: args.return_base64 ? bytes.toString('base64') : null,
    screenshot_path: args.return_base64 && !args.output_path ? null : await store(call, bytes, args),
    size: bytes.length,
    capture_provenance: { ...picture.provenance, sha256: sha256(bytes) },
  };
}

async function extractText(call: Call, args: Args) {
  const { image_path, language } = args;
  const lines = image_path
    ? await linesIn(call, await imageFile(call, image_path), language)
    : await linesOnScreen(call, args, language);
  const scores = lines.flatMap(({ words }) => words.flatMap((word) => word.confidence ?? []));
  const confidence = scores.length
    ? Math.round((100 * scores.reduce((sum, score) => sum + score)) / scores.length)
    : -1;
  return { text: lines.map(({ text }) => text).join('\n'), confidence, language };
}

async function findImage(call: Call, args: Args) {
  const { template_path: name } = await needed(call, args, 'template_path');
  const { threshold } = args;
  const template = await imageFile(call, name);
  const scales = args.operation === 'find_image' ? [1] : SCALES;
  const matches = await call.session.context.vision.match(
    args.image_path ? await imageFile(call, args.image_path) : (await frameOf(call, args)).frame,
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
