import type { Desktop } from '../port/index.ts';
import type { FormUnderTest } from './form-under-test.ts';

/** What a platform may honestly be unable to show. */
export type Feature =
  | 'menus'
  | 'popups'
  | 'drop-downs'
  | 'check boxes'
  | 'dialogs'
  | 'focus'
  | 'hit test'
  | 'tables'
  | 'offscreen rows'
  | 'range'
  | 'control events'
  | 'covered capture'
  | 'minimize'
  | 'own clipboard';

export interface Case {
  name: string;
  needs?: Feature;
  run(context: { desktop: Desktop; open(rows?: number): Promise<FormUnderTest> }): Promise<void>;
}
