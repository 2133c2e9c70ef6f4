import { z } from 'zod';
import type { Point, WindowInfo } from '../../native/port/index.ts';
import { command, returning } from './command.ts';
import type { InspectedControl } from './workflows.ts';

export interface PickedControl extends InspectedControl {
  /** The main window, from which `selector` starts, also where the control is in one of its dialogs. */
  window: WindowInfo;
  point: Point;
}

export const pickingCommands = {
  /**
   * Waits for the person's next click, which reaches no application, and names the control under it. `picking` is
   * set in the console's state from the moment at which they may click. It gives nothing after Escape, a right click,
   * a click on the console, `cancelPick`, Stop, or a minute without a click. With `app`, that application's window is
   * brought to the front first.
   */
  pickControl: returning<PickedControl | undefined>()(
    z.strictObject({ app: z.string().max(300).optional() }),
  ),
  cancelPick: command(z.strictObject({})),
};
