import { z } from 'zod';
import { openDesktop } from '../../../native/index.ts';
import { DeskhandError } from '../../contract/index.ts';
import type { SharedDesktop } from '../../session/desktop/shared-desktop.ts';
import { firstTouchAbilities } from '../compat/uia-names.ts';
import type { ToolSet } from '../tool.ts';
import { actTool } from './act.ts';
import { defineControlTool, failure, sessionArguments } from './define.ts';
import { findTool, waitForTool } from './find.ts';
import { capturePreparationTool, prepareForegroundTool } from './preparation.ts';
import { recordingTools } from './recording.ts';
import { snapshotTool } from './snapshot.ts';
import { readVariables, type Variables } from './variables.ts';
import type { ToolServices } from '../services.ts';

const stopTool = defineControlTool({
  name: 'stop_computer_use',
  description:
    'Ends the session, with its recording and any preparation. The last one gives up the grant. It clears no Stop.',
  input: z.strictObject({ session_id: sessionArguments.session_id }),
  async run({ bindings, id, context }) {
    const pending = await bindings.stop(id);
    Object.assign(context, { active: false, cleanup_pending: pending !== undefined });
    if (pending === undefined) return 'The session has stopped.';
    throw new DeskhandError('backend_unavailable', `Tidying up is not finished. ${pending}`, {
      hint: 'Stop it again.',
    });
  },
});

const mockDesktops = new WeakMap<ToolServices, Promise<SharedDesktop>>();

function mockDesktop(services: ToolServices): Promise<SharedDesktop> | SharedDesktop {
  if (services.desktops.main.native.platform === 'mock') return services.desktops.main;
  const desktop =
    mockDesktops.get(services) ??
    openDesktop({ driver: 'mock' }).then((desktop) => services.desktops.add(desktop, true));
  mockDesktops.set(services, desktop);
  return desktop;
}

export const uiControlTools: ToolSet = {
  name: 'ui-control',
  serverName: 'dcc-mcp-ui-control',
  instructions:
    "Prefer an application's own typed tools. Here: snapshot, one action, snapshot again; stop_computer_use when done. " +
    'A person supervises: on approval_pending, repeat the call. On user_interrupted, denied, hard_denied or handoff_required, tell the user.',
  // Keys may be held, and a drag drawn out, for a minute.
  callTimeoutMs: 65_000,
  tools: [
    snapshotTool,
    findTool,
    actTool,
    waitForTool,
    ...recordingTools,
    stopTool,
    prepareForegroundTool,
    capturePreparationTool,
  ],
  async sessionOptions(env, services) {
    let variables: Variables;
    try {
      variables = readVariables(env);
    } catch {
      // Every call then fails with the cause, where the agent and the user will see it.
      return {};
    }
    return {
      askOnFirstTouch: firstTouchAbilities.filter((ability) => variables.rawInput || ability !== 'input'),
      desktop: variables.backend === 'mock' ? await mockDesktop(services) : undefined,
    };
  },
  failure: (error) => failure(error),
};
