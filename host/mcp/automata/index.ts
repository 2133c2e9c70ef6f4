import { firstTouchAbilities } from '../compat/uia-names.ts';
import { failureText } from '../deskhand/replies.ts';
import type { ToolSet } from '../tool.ts';
import { browserTool } from './browser.ts';
import { appTool, desktopTool, visionTool, windowTool } from './desktop.ts';
import { clipboardTool, inputTool } from './input.ts';
import { fileTool, systemTool } from './system.ts';
import { resourcesTool, runActionsTool, startWorkflowTool, workflowTool } from './workflows.ts';

export const automataTools: ToolSet = {
  name: 'automata',
  serverName: 'automata-agent',
  instructions:
    'A person supervises this work, and is asked when you first use an application; on approval_pending, repeat the call. ' +
    'On user_interrupted, denied or hard_denied, stop and tell the user.',
  tools: [
    desktopTool,
    appTool,
    workflowTool,
    visionTool,
    startWorkflowTool,
    runActionsTool,
    windowTool,
    inputTool,
    clipboardTool,
    browserTool,
    resourcesTool,
    fileTool,
    systemTool,
  ],
  sessionOptions: () => ({ askOnFirstTouch: firstTouchAbilities }),
  failure: (error) => ({ text: failureText(error), isError: true }),
};
