import type { Listeners } from '../contract/index.ts';
import type { Fleet } from '../fleet/fleet.ts';
import type { Restrictions } from '../session/pipeline/restrictions.ts';
import type { SettingsStore } from '../settings/settings.ts';
import type { Authority } from '../authority/authority.ts';
import type { Guards } from '../authority/guards.ts';
import type { ClientTokens } from '../authority/client-tokens.ts';
import type { Sessions } from '../session/registry/sessions.ts';
import type { Desktops } from '../session/registry/desktops.ts';
import type { OwnDesktops } from '../session/registry/own-desktops.ts';
import type { Recorder } from '../recording/index.ts';
import type { Lessons } from '../teaching/lessons.ts';
import type { Workflows } from '../workflow/workflows.ts';

/** The parts of the host that the operator's commands use. */
export interface OperatorServices {
  home: string;
  /** Tells the console that something has changed. */
  changes: Listeners;
  restrictions: Restrictions;
  settings: SettingsStore;
  authority: Authority;
  guards: Guards;
  tokens: ClientTokens;
  sessions: Sessions;
  desktops: Desktops;
  ownDesktops: OwnDesktops;
  fleet: Fleet;
  recorder: Recorder;
  lessons: Lessons;
  workflows: Workflows;
}
