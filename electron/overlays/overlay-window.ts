import { isDeepStrictEqual } from 'node:util';
import { BaseWindow, BrowserWindow, type BaseWindowConstructorOptions } from 'electron';
import { messageOf, OVERLAY_TITLE, type OperatorApi, type OverlayPiece } from '../../host/contract/index.ts';
import { lockedDown, pageSwitch, reloadWhenGone } from '../pages.ts';

const untouchable: BaseWindowConstructorOptions = {
  title: OVERLAY_TITLE,
  show: false,
  frame: false,
  thickFrame: false,
  roundedCorners: false,
  hasShadow: false,
  focusable: false,
  skipTaskbar: true,
  alwaysOnTop: true,
};

/** Draws one piece. Only a banner has a page; a border or marker is a shaped window of one colour. */
export class OverlayWindow {
  readonly #window: BaseWindow;
  readonly #showPage?: (page: string) => void;
  #drawn?: OverlayPiece;

  constructor(piece: OverlayPiece, operator: OperatorApi) {
    const options = { ...untouchable, ...piece.bounds, backgroundColor: piece.colour };
    const window = (this.#window = piece.text
      ? new BrowserWindow({ ...options, webPreferences: lockedDown })
      : new BaseWindow(options));
    if (window instanceof BrowserWindow) {
      reloadWhenGone(window);
      this.#showPage = pageSwitch(window);
    }
    window.setIgnoreMouseEvents(true);
    window.setContentProtection(true);
    this.draw(piece);
    // It shows only once it is known to take no input, or it could swallow the agent's next click.
    operator.call('markOverlay', { window: window.getNativeWindowHandle().readUInt32LE() }).then(
      () => window.isDestroyed() || window.showInactive(),
      (error) => window.isDestroyed() || console.error(`An overlay cannot be shown: ${messageOf(error)}`),
    );
  }

  draw(piece: OverlayPiece): void {
    const changed = (part: keyof OverlayPiece) => !isDeepStrictEqual(piece[part], this.#drawn?.[part]);
    if (changed('bounds')) this.#window.setBounds(piece.bounds);
    if (changed('shape')) this.#window.setShape(piece.shape);
    if (changed('text')) this.#showPage?.(`banner.html#${encodeURIComponent(JSON.stringify(piece.text))}`);
    this.#drawn = piece;
  }

  close(): void {
    if (!this.#window.isDestroyed()) this.#window.destroy();
  }
}
