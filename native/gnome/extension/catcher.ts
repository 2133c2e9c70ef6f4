import type { Point } from '../../port/index.ts';
import { Clutter, requireDesktop, shell, St, ui } from './shell.ts';
import type { Actor, InputEvent } from './shell-types.ts';

/** Holds the pointer and keyboard for one click, which so reaches no application. */
export class Catcher {
  readonly #report: (at?: Point) => void;
  #held?: { cover: Actor; grab: unknown };

  constructor(report: (at?: Point) => void) {
    this.#report = report;
  }

  get isCatching(): boolean {
    return !!this.#held;
  }

  begin(): void {
    if (this.#held) return;
    requireDesktop();
    const cover = new St.Widget({ reactive: true, width: shell.stage.width, height: shell.stage.height });
    ui.Main.uiGroup.add_child(cover);
    const { BUTTON_PRESS, BUTTON_RELEASE, KEY_RELEASE } = Clutter.EventType;
    let pressed: Point | undefined;
    cover.connect('event', (_: unknown, event: InputEvent) => {
      const type = event.type();
      const [x = 0, y = 0] = event.get_coords().map(Math.floor);
      if (type === BUTTON_PRESS) pressed = { x, y };
      else if (type === BUTTON_RELEASE && pressed)
        this.#finish(event.get_button() === 1 ? pressed : undefined);
      else if (type === KEY_RELEASE && event.get_key_symbol() === Clutter.KEY_Escape) this.#finish();
      return true;
    });
    this.#held = { cover, grab: ui.Main.pushModal(cover) };
  }

  close(): void {
    const held = this.#held;
    this.#held = undefined;
    if (held) ui.Main.popModal(held.grab);
    held?.cover.destroy();
  }

  #finish(at?: Point): void {
    this.close();
    this.#report(at);
  }
}
