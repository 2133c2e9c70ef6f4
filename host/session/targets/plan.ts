import type { Risk } from '../../authority/intents.ts';
import type { Located } from './targets.ts';

/** What a step is about to do, as the operator would be asked about it. */
export interface Plan {
  /** `Click button "Delete"` */
  action: string;
  located?: Located;
  /** For a menu command, which has no control to show. */
  menuPath?: readonly string[];
  text?: string;
  /** The chords that it presses, as `chordLabel` writes them. */
  keys?: readonly string[];
  /** The places that a drag passes and ends at. */
  through?: readonly Located[];
  /** Known to the action, where neither the intent nor the control tells it. */
  risk?: Risk;
  onlyIfInFront?: boolean;
  /** The browser tabs that it changes, if not just the one showing. */
  tabs?: readonly string[];
}
