import { z } from 'zod';
import { controlRecording } from '../../recording/index.ts';
import { defineTool } from '../tool.ts';
import { window } from './arguments.ts';

export const recordingTool = defineTool({
  name: 'recording',
  harmless: true,
  description:
    'Keeps your steps, with pictures, for the user to review: the whole task, or one window. Needs "record". It ends at release.',
  input: z.strictObject({
    action: z.enum(['start', 'state', 'stop']),
    window: window.optional(),
    video: z.boolean().optional(),
  }),
  async run(call, request) {
    const report = await controlRecording(call, call.services.recorder, request);
    if (!report) return { text: 'state: stopped\nNothing has been recorded in this session.' };
    const { state, reason, folder, steps, video, startedBy } = report;
    const lines = [`state: ${state}`, reason && `reason: ${reason}`, `path: ${folder}`, `steps: ${steps}`];
    return {
      text: [...lines, `video: ${video ? 'yes' : 'no'}`, `started_by: ${startedBy}`]
        .filter(Boolean)
        .join('\n'),
    };
  },
});
