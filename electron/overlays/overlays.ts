import { screen } from 'electron';
import { union, type ConsoleState, type OperatorApi, type Rect } from '../../host/contract/index.ts';
import { layOut, nextMarkerEnd, type Screens } from '../../host/contract/overlay-layout.ts';
import { OverlayWindow } from './overlay-window.ts';

/** Keeps one window for each piece that the state calls for. */
export class Overlays {
  readonly #operator: OperatorApi;
  readonly #windows = new Map<string, OverlayWindow>();
  #markerTimer?: NodeJS.Timeout;

  constructor(operator: OperatorApi) {
    this.#operator = operator;
  }

  update(state: ConsoleState): void {
    const now = Date.now();
    const pieces = new Map(layOut(state, currentScreens(), now).map((piece) => [piece.key, piece]));
    for (const [key, window] of this.#windows) {
      if (pieces.has(key)) continue;
      window.close();
      this.#windows.delete(key);
    }
    for (const [key, piece] of pieces) {
      const window = this.#windows.get(key);
      if (window) window.draw(piece);
      else this.#windows.set(key, new OverlayWindow(piece, this.#operator));
    }

    clearTimeout(this.#markerTimer);
    const life = nextMarkerEnd(state, now);
    if (life < Infinity) this.#markerTimer = setTimeout(() => this.update(state), life);
  }
}

function currentScreens(): Screens {
  return {
    fromPhysical,
    monitorOf: (rect) => screen.getDisplayMatching(rect).bounds,
    all: screen
      .getAllDisplays()
      .map(({ bounds }) => bounds)
      .reduce(union, screen.getPrimaryDisplay().bounds),
  };
}

function fromPhysical(rect: Rect): Rect {
  if (process.platform === 'win32') return screen.screenToDipRect(null, rect);
  // X11 has one scale for all monitors.
  const { scaleFactor } = screen.getPrimaryDisplay();
  const scaled = (length: number) => Math.round(length / scaleFactor);
  return { x: scaled(rect.x), y: scaled(rect.y), width: scaled(rect.width), height: scaled(rect.height) };
}
