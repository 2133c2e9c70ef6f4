import {
  DeskhandError,
  messageOf,
  sameRect,
  type Frame,
  type Rect,
  type Redaction,
} from '../../port/index.ts';
import { user32 } from '../api/ffi.ts';
import { windowGone } from '../system/access.ts';
import { classOf, clientRect, displayAffinityOf, isCloaked, visibleRect } from '../system/window-facts.ts';
import { isOutOfSight, printWindow, screenRegion } from './gdi.ts';
import { graphicsCapture } from './graphics-capture.ts';
import { blankness } from './pixels.ts';

interface Method {
  name: string;
  take(
    window: number,
    source: Rect,
    signal: AbortSignal,
  ): Promise<{ pixels: Uint8Array; redactions?: Redaction[] }>;
  isBlank(pixels: Uint8Array, source: Rect, window: number): boolean;
}

const isAllBlack = (pixels: Uint8Array, source: Rect) => blankness(pixels, source) === 'black';

const methods: Method[] = [
  {
    name: 'printwindow',
    take: async (window, source) => ({ pixels: await printWindow(window, source) }),
    // It reports success for a window that draws nothing for it, and still paints the frame.
    isBlank: (pixels, source, window) =>
      Boolean(blankness(pixels, source) ?? blankness(pixels, source, clientRect(window))),
  },
  { name: 'wgc', take: async (...args) => ({ pixels: await graphicsCapture(...args) }), isBlank: isAllBlack },
  { name: 'screen-region', take: screenRegion, isBlank: isAllBlack },
];

function requireCapturable(window: number): void {
  if (!user32.IsWindow(window)) throw windowGone();
  if (user32.IsIconic(window)) {
    throw new DeskhandError('target_minimized', 'The window is minimised, so it has no picture.', {
      hint: 'Restore it.',
    });
  }
  if (!user32.IsWindowVisible(window) || isCloaked(window)) {
    throw new DeskhandError('capture_failed', 'The window is hidden, or on another desktop.', {
      hint: 'Activate it.',
    });
  }
  if (classOf(window).startsWith('Chrome_WidgetWin') && isOutOfSight(window, visibleRect(window))) {
    throw new DeskhandError(
      'capture_failed',
      'The application stops drawing while all of its window is covered, so a picture would be out of date.',
      {
        hint: 'Activate it.',
      },
    );
  }
  // The screen would show what is behind such a window.
  if (displayAffinityOf(window))
    throw new DeskhandError('capture_failed', 'The application forbids pictures of this window.');
}

/** `only` is for the self-test, which tries each method by itself. */
export async function captureWindow(window: number, signal: AbortSignal, only?: string): Promise<Frame> {
  const faults: string[] = [];
  for (const { name, take, isBlank } of methods.filter((method) => !only || method.name === only)) {
    signal.throwIfAborted();
    requireCapturable(window);
    const source = visibleRect(window);
    try {
      const { pixels, redactions } = await take(window, source, signal);
      if (isBlank(pixels, source, window))
        throw new Error(redactions?.length ? 'all of it is covered' : 'a blank picture');
      // The screen then shows something else at that place.
      if (redactions && !sameRect(source, visibleRect(window))) throw new Error('the window moved');
      const { width, height } = source;
      return {
        pixels,
        width,
        height,
        source,
        method: name,
        maybeCovered: redactions !== undefined,
        redactions: redactions ?? [],
      };
    } catch (error) {
      faults.push(`${name}: ${messageOf(error).replace(/\.$/, '')}`);
    }
  }
  throw new DeskhandError('capture_failed', `Windows gave no picture of the window (${faults.join('; ')}).`, {
    hint: 'Bring the window to the front.',
  });
}
