import type { Authority } from '../authority/authority.ts';
import type { Sessions } from '../session/registry/sessions.ts';
import type { Desktops } from '../session/registry/desktops.ts';
import type { OwnDesktops } from '../session/registry/own-desktops.ts';
import type { Recorder } from '../recording/index.ts';
import type { Workflows } from '../workflow/workflows.ts';

/** The parts of the host that tool sets use. */
export interface ToolServices {
  home: string;
  authority: Authority;
  sessions: Sessions;
  desktops: Desktops;
  ownDesktops: OwnDesktops;
  recorder: Recorder;
  workflows: Workflows;
}
