import type { ToolSet } from '../tool.ts';
import { batchTool } from './batch.ts';
import { browserTool } from './browser.ts';
import { clickTool } from './click.ts';
import { dragTool } from './drag.ts';
import { findTool } from './find.ts';
import { instructions } from './instructions.ts';
import { launchTool } from './launch.ts';
import { listWindowsTool } from './list-windows.ts';
import { menuTool } from './menu.ts';
import { pressTool } from './press.ts';
import { readTextTool } from './read-text.ts';
import { recordingTool } from './recording.ts';
import { releaseTool } from './release.ts';
import { failureText } from './replies.ts';
import { requestAccessTool } from './request-access.ts';
import { scrollTool } from './scroll.ts';
import { setValueTool } from './set-value.ts';
import { snapshotTool } from './snapshot.ts';
import { typeTool } from './type.ts';
import { waitForTool } from './wait-for.ts';
import { windowTool } from './window.ts';
import { workflowTool } from './workflow.ts';

const steps = [
  listWindowsTool,
  requestAccessTool,
  launchTool,
  snapshotTool,
  findTool,
  readTextTool,
  clickTool,
  typeTool,
  pressTool,
  setValueTool,
  scrollTool,
  dragTool,
  menuTool,
  windowTool,
  waitForTool,
  browserTool,
];

export const deskhandTools: ToolSet = {
  name: 'deskhand',
  serverName: 'deskhand',
  instructions,
  tools: [...steps, batchTool(steps), recordingTool, workflowTool, releaseTool],
  failure: (error) => ({ text: failureText(error), isError: true }),
  finish(reply, session) {
    const warnings = session.takeNotices().map((notice) => `warning: ${notice}`);
    const [heading, ...content] = reply.text.split('\n');
    const announced = session.observations.announcements.take(reply.text);
    // After an application's own text, they could not be told from it.
    const lines = reply.verbatim
      ? [[heading, ...announced, ...warnings].join('; '), ...content]
      : [heading, ...announced, ...content, ...warnings];
    return { ...reply, text: lines.join('\n') };
  },
};
