import path from 'node:path';
import { z } from 'zod';
import { centre, intersection, type Bitmap } from '../../contract/index.ts';
import { writeNamedFile } from '../../session/actions/files.ts';
import type { Call } from '../../session/pipeline/session.ts';
import { decodeImage } from '../../vision/decode.ts';
import { refuse } from '../compat/refusals.ts';
import { saveScreenshot } from '../compat/screenshot-file.ts';
import { epochSeconds, needed, requestTool, success, waitMs, type Result } from './define.ts';
import { differenceOf, hashesAgree, hashOf, transformerOf } from './picture-measures.ts';
import { frameOf, imageFile, languageField, linesIn, regionOf, sourceFields } from './pictures.ts';

const comparisons = ['diff', 'assert_changed', 'assert_unchanged'] as const;

const input = z.strictObject({
  operation: z.enum(['hash', 'hash_region', ...comparisons, 'wait_stable', 'assert_template', 'assert_text']),
  ...sourceFields,
  image_path_b: z.string().optional().describe('The later picture, to compare with image_path'),
  hash_algorithm: z.enum(['sha256', 'dhash']).default('dhash'),
  stable_frames_required: z.int().min(1).default(2),
  poll_interval_s: z.number().min(0.05).default(0.5),
  timeout_s: z.number().min(0.5).default(10),
  change_threshold_pct: z.number().min(0).default(1),
  unchanged_threshold_pct: z.number().min(0).default(0.5),
  pixel_diff_threshold: z.int().min(1).max(255).default(25),
  template_path: z.string().optional(),
  match_threshold: z.number().min(0).max(1).default(0.8),
  expected_text: z.string().min(1).optional(),
  exact_match: z.boolean().default(false),
  language: languageField,
  output_path: z.string().optional().describe('Where to write a picture of the differences'),
  output_dir: z.string().optional().describe("Where to write wait_stable's last picture"),
  evidence_bundle: z.boolean().default(false),
});
type Args = z.output<typeof input>;

export const assertTool = requestTool({
  name: 'automation_assert',
  description:
    'Checks pictures of a window, the screen or a file: hashes, differences, coming to rest, a template, or text. A failed check is "error".',
  input,
  onlyLooks: (request) => !request.output_path && !request.output_dir,
  run(call, args) {
    const { operation } = args;
    if (operation === 'wait_stable') return waitStable(call, args);
    if (operation === 'assert_template') return assertTemplate(call, args);
    if (operation === 'assert_text') return assertText(call, args);
    return operation.startsWith('hash') ? hash(call, args) : compare(call, args);
  },
});

function verdict(passed: boolean, message: string, data: object): Result {
  return {
    ...success(message, { ...data, timestamp: epochSeconds() }),
    status: passed ? 'success' : 'error',
  };
}

const inDryRun = (unwritten: unknown) => (unwritten ? '[DRY RUN] No file was written. ' : '');

async function pictureOf(call: Call, args: Args, file = args.image_path): Promise<Bitmap> {
  if (!file) return (await frameOf(call, args)).frame;
  const whole = decodeImage(await imageFile(call, file));
  const region = await regionOf(call, args);
  if (!region) return whole;
  const part = intersection(region, { x: 0, y: 0, width: whole.width, height: whole.height });
  if (!part) return refuse(call, 'The region is empty, or outside the picture.');
  const { x, y, width, height } = part;
  return { width, height, pixels: await transformerOf(whole).crop(x, y, width, height).rawPixels() };
}

async function hash(call: Call, args: Args): Promise<Result> {
  const { operation, hash_algorithm: algorithm } = args;
  if (operation === 'hash_region')
    await needed(call, args, 'region_left', 'region_top', 'region_right', 'region_bottom');
  const picture = await pictureOf(call, args);
  const { width, height } = picture;
  return verdict(true, 'Hashed the picture.', {
    hash: await hashOf(picture, algorithm),
    algorithm,
    width,
    height,
  });
}

async function compare(call: Call, args: Args): Promise<Result> {
  const { image_path, image_path_b } = await needed(call, args, 'image_path', 'image_path_b');
  const [before, after] = [
    await pictureOf(call, args, image_path),
    await pictureOf(call, args, image_path_b),
  ];
  const { changed, mask } = await differenceOf(before, after, args.pixel_diff_threshold);
  const total_pixels = before.width * before.height;
  const share = (100 * changed) / total_pixels;
  const changed_pct = Number(share.toFixed(3));
  const diff_path =
    (args.output_path && (await writeNamedFile(call, args.output_path, await transformerOf(mask).png()))) ||
    null;
  const passed =
    args.operation === 'assert_changed'
      ? share >= args.change_threshold_pct
      : args.operation === 'diff' || share <= args.unchanged_threshold_pct;
  const evidence = { before_path: image_path, after_path: image_path_b, diff_path, changed_pct };
  return verdict(
    passed,
    `${inDryRun(args.output_path && !diff_path)}${changed_pct}% of the pixels changed.`,
    {
      changed_pct,
      pixels_changed: changed,
      total_pixels,
      diff_path,
      sizes_match: before.width === after.width && before.height === after.height,
      ...(!passed && args.evidence_bundle && { evidence }),
    },
  );
}

async function waitStable(call: Call, args: Args): Promise<Result> {
  const { hash_algorithm, image_path, output_dir } = args;
  const limitMs = waitMs(call, args.timeout_s);
  const deadline = performance.now() + limitMs;
  const pollMs = args.poll_interval_s * 1000;
  let [final_hash, alike, frames_observed] = ['', 0, 0];
  for (;;) {
    const picture = await pictureOf(call, args);
    const now = await hashOf(picture, hash_algorithm);
    frames_observed++;
    if (alike && hashesAgree(final_hash, now, hash_algorithm)) alike++;
    else [final_hash, alike] = [now, 1];
    const stable = !!image_path || alike >= Math.max(2, args.stable_frames_required);
    // One picture shows nothing either way, however long it took.
    if (!stable && (frames_observed < 2 || performance.now() + pollMs < deadline)) {
      await call.progress.pause(Math.min(pollMs, limitMs));
      continue;
    }
    const screenshot_path = image_path ?? (await keep(call, picture, output_dir)) ?? null;
    const timeout_s = limitMs / 1000;
    const message = stable
      ? 'The picture is at rest.'
      : `The picture did not come to rest in ${timeout_s} s.`;
    const data = { stable, frames_observed, final_hash, screenshot_path, hash_algorithm };
    return verdict(stable, `${inDryRun(!screenshot_path)}${message}`, {
      ...data,
      ...(!stable && { timeout_s }),
    });
  }
}

async function keep(call: Call, picture: Bitmap, folder?: string): Promise<string | undefined> {
  const bytes = await transformerOf(picture).png();
  return folder
    ? writeNamedFile(call, path.join(folder, `stable_${Date.now()}.png`), bytes)
    : saveScreenshot(call, bytes, 'screenshot');
}

async function assertTemplate(call: Call, args: Args): Promise<Result> {
  const { template_path } = await needed(call, args, 'template_path');
  const { match_threshold, region_left = 0, region_top = 0 } = args;
  const search = { template: await imageFile(call, template_path), threshold: match_threshold, scales: [1] };
  const [best] = await call.session.context.vision.match(
    await pictureOf(call, args),
    search,
    call.progress.signal,
  );
  const at = best && centre(best.box);
  return verdict(!!best, best ? 'The template shows.' : 'The template does not show.', {
    found: !!best,
    confidence: best?.score ?? 0,
    center_x: at ? at.x + Math.max(0, region_left) : null,
    center_y: at ? at.y + Math.max(0, region_top) : null,
    match_threshold,
  });
}

async function assertText(call: Call, args: Args): Promise<Result> {
  const { expected_text } = await needed(call, args, 'expected_text');
  const lines = await linesIn(call, await pictureOf(call, args), args.language);
  const ocr_text = lines.map(({ text }) => text).join('\n');
  const found = args.exact_match
    ? ocr_text === expected_text
    : ocr_text.toLowerCase().includes(expected_text.toLowerCase());
  return verdict(found, found ? 'The text shows.' : 'The text does not show.', {
    found,
    ocr_text,
    expected_text,
  });
}
