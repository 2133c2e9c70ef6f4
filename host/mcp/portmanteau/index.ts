import { version } from '../../base/version.ts';
import type { PromptTemplate, ToolSet } from '../tool.ts';
import { assertTool } from './assert.ts';
import { failed, replyOf } from './define.ts';
import { dialogTool } from './dialog.ts';
import { elementsTool } from './elements.ts';
import { keyboardTool } from './keyboard.ts';
import { leftOutError } from './left-out.ts';
import { macroTool } from './macro.ts';
import { recordable } from './macro-recording.ts';
import { missionTool } from './mission.ts';
import { mouseTool } from './mouse.ts';
import { approveTool, safetyTool } from './safety.ts';
import { shortcutTool } from './shortcut.ts';
import { smartTool } from './smart.ts';
import { desktopStateTool, windowStateTool } from './state.ts';
import { systemTool } from './system.ts';
import { taskTool } from './task.ts';
import { sessionOptions } from './variables.ts';
import { visualTool, windowScreenshotTool } from './visual.ts';
import { watchTool } from './watch.ts';
import { windowsTool } from './windows.ts';

const stepTools = [
  windowsTool,
  elementsTool,
  mouseTool,
  keyboardTool,
  visualTool,
  systemTool,
  desktopStateTool,
  windowStateTool,
  smartTool,
  assertTool,
  dialogTool,
  shortcutTool,
].map(recordable);

const prompts: PromptTemplate[] = [
  {
    name: 'desktop_automation_runbook',
    description: 'How to carry out a task in an application.',
    arguments: [
      { name: 'app_name', description: 'The application' },
      { name: 'task', description: 'What to do in it' },
    ],
    text: ({ app_name = 'the application', task = "the user's task" }) =>
      `Carry out ${task} in ${app_name}.\n` +
      '1. Find its window with automation_windows.\n' +
      '2. Read it with get_window_state. The operator is asked the first time; if they have not answered, repeat the call.\n' +
      '3. Act with automation_elements, and check each result before the next step.\n' +
      '4. If the focus has moved, use automation_windows focus before any keys.\n' +
      'When a result is blocked, stop and tell the user.',
  },
  {
    name: 'desktop_automation_operator_protocol',
    description: 'What to tell the person before a run.',
    text: () =>
      'Tell the person: an agent is about to use their pointer and keyboard. It waits while they type, and a change of ' +
      'window ends its typing. Escape, or the pointer parked in the top-left corner, stops it.',
  },
  {
    name: 'safety_audit_protocol',
    description: 'How to review the safety settings.',
    text: () =>
      'Call automation_safety with operation "status". Report whether the kill switch or dry run is on, how near the ' +
      'last minute is to the rate limit, and when the approval ends.',
  },
];

export const portmanteauTools: ToolSet = {
  name: 'portmanteau',
  serverName: 'windows-computer-use-mcp',
  instructions:
    'A person supervises this work, and is asked when you first use an application. When a result is "blocked", stop and tell the user.',
  tools: [
    approveTool,
    safetyTool,
    ...stepTools,
    missionTool(stepTools),
    macroTool(stepTools),
    taskTool(stepTools),
    watchTool,
    windowScreenshotTool,
  ],
  prompts,
  resources: [
    {
      uri: 'resource://automation/current_state',
      name: 'current_state',
      mimeType: 'text/plain',
      read: (session) =>
        [
          `Deskhand ${version}`,
          `HITL Status: ${session.access.live().length && !session.obstacle() ? 'Active' : 'Locked'}`,
          'OCR Available: True',
          `Timestamp: ${new Date().toISOString()}`,
        ].join('\n'),
    },
  ],
  sessionOptions,
  isFailure: ({ structuredContent }) => (structuredContent?.status ?? 'success') !== 'success',
  // Only arguments that do not fit the schema fail at the level of the protocol.
  failure(error) {
    const told = leftOutError(error.facts.unknownTool ?? '') ?? error;
    return { ...replyOf(failed(told)), ...(told.code === 'invalid_request' && { isError: true }) };
  },
};
