import { readFile } from 'node:fs/promises';
import path from 'node:path';
import { packageRoot } from '../../../native/helper/package-root.ts';
import type { StopCornerZone } from '../../session/desktop/stop-corner.ts';
import { firstTouchAbilities } from '../compat/uia-names.ts';
import type { ToolSet } from '../tool.ts';
import { elementTools } from './elements.ts';
import { keypressTool, typeTextTool } from './keyboard.ts';
import { elementInfoTool, healthTool, listWindowsTool, ocrTool, waitForTool, waitTool } from './observing.ts';
import { pointerTools } from './pointer.ts';
import { findTool, snapshotTool, treeTool } from './trees.ts';
import { windowTools } from './windows.ts';
import { wordRefusedCall } from './wording.ts';

/** Each wiki address gives the page of our manual that answers the same questions. */
const wiki = {
  home: 'migrating',
  architecture: 'architecture',
  'mac-codex-computer-use': 'migrating',
  'app-technology-matrix': 'platforms',
  'mcp-tools': 'migrating',
  safety: 'security',
};

/** These variables add a corner for this session; the host's own Stop stays as it is. A malformed value is the default. */
function brakeFrom(env: Record<string, string>): StopCornerZone | undefined {
  const {
    WCU_FAILSAFE: on,
    WCU_FAILSAFE_CORNER: corner,
    WCU_FAILSAFE_RADIUS: size,
    WCU_FAILSAFE_HOLD_MS: hold,
  } = env;
  if (on === '0' || !(corner ?? size ?? hold)) return undefined;
  const whole = (text: string | undefined, usual: number) =>
    /^\s*\d{1,6}\s*$/.test(text ?? '') ? Number(text) : usual;
  const [, x = 0, y = 0] = /^\s*(-?\d+)\s*,\s*(-?\d+)\s*$/.exec(corner ?? '')?.map(Number) ?? [];
  const radius = whole(size, 12);
  return {
    area: { x: x - radius, y: y - radius, width: 2 * radius + 1, height: 2 * radius + 1 },
    holdMs: whole(hold, 500),
  };
}

export const desktopTools: ToolSet = {
  name: 'desktop',
  serverName: 'windows-computer-use',
  instructions:
    'A person supervises this work. The first use of an application asks them; on approval_pending, repeat the call. ' +
    'On EMERGENCY STOP, denied or hard_denied, stop and tell the user.',
  // wait_for may be asked for a whole minute.
  callTimeoutMs: 62_000,
  tools: [
    healthTool,
    snapshotTool,
    treeTool,
    listWindowsTool,
    findTool,
    elementInfoTool,
    ocrTool,
    ...[...pointerTools, typeTextTool, keypressTool, ...elementTools, ...windowTools, waitForTool, waitTool],
  ],
  resources: Object.entries(wiki).map(([name, page]) => ({
    uri: `windows-computer-use://wiki/${name}`,
    name,
    mimeType: 'text/markdown',
    read: () => readFile(path.join(packageRoot, 'docs', `${page}.md`), 'utf8'),
  })),
  sessionOptions: (env) => ({ askOnFirstTouch: firstTouchAbilities, stopCorner: brakeFrom(env) }),
  failure: (error, tool) => ({ text: wordRefusedCall(error, tool), isError: true }),
};
