import { Transformer } from '@napi-rs/image';
import { DeskhandError, intersection, subtract, type Frame, type Redaction } from '../../port/index.ts';
import type { PageView } from './page-view.ts';

const OPAQUE_BLACK = Uint8Array.of(0, 0, 0, 255);
const RGBA = 4;

/** The window's picture. Frames that are out of reach are black, wherever they were before and after it. */
export async function captureWindow(pageView: PageView, native: () => Promise<Frame>): Promise<Frame> {
  const before = await withheldAreas(pageView);
  const frame = await (pageView.site.reach.pageOnly ? pageAlone(pageView) : native());
  pageView.forgetPlaces();
  const areas = [...before, ...(await withheldAreas(pageView))];
  await pageView.requireUnchanged();
  if (!areas.length) return frame;
  const redactions = [...new Map(areas.map((area) => [JSON.stringify(area), area])).values()];
  const pixels = Uint8Array.from(frame.pixels);
  for (const { rect } of redactions) {
    const part = intersection(rect, frame.source);
    if (!part) continue;
    const black = Buffer.alloc(part.width * RGBA, OPAQUE_BLACK);
    for (let y = part.y; y < part.y + part.height; y++)
      pixels.set(black, ((y - frame.source.y) * frame.width + part.x - frame.source.x) * RGBA);
  }
  return { ...frame, pixels, redactions: [...frame.redactions, ...redactions] };
}

async function withheldAreas(pageView: PageView): Promise<Redaction[]> {
  const withheld = pageView.frames.filter((frame) => pageView.refusal(frame));
  const placements = await Promise.all(withheld.map((frame) => pageView.placement(frame)));
  return placements.flatMap(({ clip }) =>
    clip ? { rect: pageView.toScreen(clip), reason: 'a frame outside the grant' } : [],
  );
}

/** Drawn by the page itself, so no other tab and none of the browser's own controls can be in it. */
async function pageAlone(pageView: PageView): Promise<Frame> {
  const { bounds: source, state, density } = pageView.site.window;
  if (state === 'minimized') throw new DeskhandError('target_minimized', 'The window is minimised.');
  await pageView.tab.setAwake(true);
  const { data } = await pageView.tab.send('Page.captureScreenshot', {
    format: 'png',
    optimizeForSpeed: true,
  });
  const shot = Buffer.from(data, 'base64');
  const png = density ? await new Transformer(shot).resize(pageView.viewport.width).png() : shot;
  const [{ width, height }, drawn] = await Promise.all([
    new Transformer(png).metadata(),
    new Transformer(png).rawPixels(),
  ]);
  const channels = drawn.length / (width * height);
  const page = { ...pageView.viewport, width, height };
  const part = intersection(page, source) ?? { ...page, height: 0 };
  const pixels = Buffer.alloc(source.width * source.height * RGBA, OPAQUE_BLACK);
  for (let row = 0; row < part.height; row++) {
    let from = ((part.y - page.y + row) * width + part.x - page.x) * channels;
    let to = ((part.y - source.y + row) * source.width + part.x - source.x) * RGBA;
    for (let column = 0; column < part.width; column++, from += channels, to += RGBA)
      for (let colour = 0; colour < 3; colour++) pixels[to + colour] = drawn[from + colour] ?? 0;
  }
  const redactions = subtract(source, page).map((rect) => ({ rect, reason: "the browser's own controls" }));
  return {
    width: source.width,
    height: source.height,
    pixels,
    source,
    method: 'cdp',
    maybeCovered: false,
    redactions,
  };
}
