import type { OverlayPiece, Rect } from '../../port/index.ts';
import { checkedRect, Clutter, Refusal, shell, Shell, St, ui, within } from './shell.ts';
import type { Actor } from './shell-types.ts';

const [MAX_PIECES, MAX_PARTS, MAX_WORDS] = [64, 512, 200];

/** Borders, banners and markers. They belong to no window, so they are in no picture of one. */
export class Overlays {
  readonly #drawn = new Map<string, Actor>();

  draw(pieces: OverlayPiece[]): void {
    within(pieces.length, 0, MAX_PIECES);
    const wanted = new Map(pieces.map((piece) => [JSON.stringify(piece), piece]));
    for (const [looks, actor] of this.#drawn) {
      if (wanted.has(looks)) continue;
      actor.destroy();
      this.#drawn.delete(looks);
    }
    for (const [looks, piece] of wanted) if (!this.#drawn.has(looks)) this.#drawn.set(looks, show(piece));
  }

  close(): void {
    this.draw([]);
  }
}

function show({ bounds, shape, colour, text }: OverlayPiece): Actor {
  if (!/^#[\da-f]{6}$/i.test(colour)) throw new Refusal('invalid_request', 'That is no colour.');
  within(shape.length, 1, MAX_PARTS);
  const scale = St.ThemeContext.get_for_stage(shell.stage).scale_factor;
  const placed = (rect: Rect) => {
    const { x, y, width, height } = checkedRect(rect);
    return { x: x * scale, y: y * scale, width: width * scale, height: height * scale };
  };
  const [whole, parts] = [placed(bounds), shape.map(placed)];
  const group = new St.Widget({ ...whole, name: 'deskhand-overlay' });
  for (const part of parts) {
    const patch = new St.Widget({ ...part, clip_to_allocation: true, style: `background-color: ${colour};` });
    if (text) patch.add_child(banner(text, { ...whole, x: -part.x, y: -part.y }));
    group.add_child(patch);
  }
  Shell.util_set_hidden_from_pick(group, true);
  ui.Main.uiGroup.add_child(group);
  return group;
}

function banner({ who, status, hint }: NonNullable<OverlayPiece['text']>, place: Rect): Actor {
  const style =
    'background-color: rgba(0, 0, 0, 0.3); color: white; font-size: 12px; padding: 0 10px; spacing: 4px;';
  const row = new St.BoxLayout({ ...place, style });
  const label = (words: string, more: object) =>
    row.add_child(
      new St.Label({ text: words.slice(0, MAX_WORDS), y_align: Clutter.ActorAlign.CENTER, ...more }),
    );
  label(who, { style: 'font-weight: bold;' });
  label(status, { x_expand: true });
  label(hint, { style: 'background-color: rgba(0, 0, 0, 0.3); border-radius: 4px; padding: 1px 7px;' });
  return row;
}
