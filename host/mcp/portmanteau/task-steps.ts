import { stat } from 'node:fs/promises';
import { z } from 'zod';
import { describeIssue, quote } from '../../base/text.ts';
import { DeskhandError, messageOf } from '../../contract/index.ts';
import { errandFor, resolveNamed } from '../../session/actions/files.ts';
import { readOutside } from '../../session/actions/outside.ts';
import type { Tool, ToolCall } from '../tool.ts';
import { resultOf, success, type Result } from './define.ts';
import { toolOf } from './mission-plan.ts';

/** What any step may have. The rest of its fields are the request of the tool that it becomes. */
const TaskStep = z.looseObject({
  kind: z.string().default('shortcut'),
  optional: z.boolean().default(false),
  window_handle: z.int().positive().optional(),
  window_title: z.string().optional(),
  output_dir: z.string().optional(),
});

export interface PlannedStep extends z.output<typeof TaskStep> {
  needsWindow: boolean;
  run(call: ToolCall, window: number | undefined): Promise<Result>;
}

/** For each kind: the tool, what its request starts with, and the field that takes the window. */
const kinds = new Map<string, [tool: string, request: object, windowField?: string]>([
  ['shortcut', ['shortcut', { operation: 'send' }, 'window_handle']],
  ['dialog', ['dialog', { operation: 'submit_path' }]],
  ['focus', ['windows', { operation: 'focus' }, 'handle']],
  ['click', ['mouse', { operation: 'click' }]],
  ['sleep', ['system', { operation: 'wait', seconds: 1 }]],
  ['screenshot', ['visual', { operation: 'screenshot' }, 'window_handle']],
  ['wait_stable', ['assert', { operation: 'wait_stable' }, 'window_handle']],
  ['assert_template', ['assert', { operation: 'assert_template' }, 'window_handle']],
]);

const FileCheck = z.object({
  path: z.string(),
  check: z.enum(['file_exists', 'file_min_kb']).default('file_exists'),
  min_kb: z.number().default(1),
});

function parsed<T>(schema: z.ZodType<T>, value: unknown): T {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  throw new Error(result.error.issues.slice(0, 3).map(describeIssue).join('; '));
}

/** Checks every step before any runs. */
export function planTask(tools: readonly Tool[], app: string, steps: readonly object[]): PlannedStep[] {
  return steps.map((step, index) => {
    try {
      return planStep(tools, app, parsed(TaskStep, step));
    } catch (error) {
      throw new DeskhandError('invalid_request', `Step ${index}: ${messageOf(error)}`);
    }
  });
}

function planStep(tools: readonly Tool[], app: string, step: z.output<typeof TaskStep>): PlannedStep {
  const { kind, optional: _optional, window_handle: _handle, window_title: _title, ...rest } = step;
  const { output_dir: _folder, on_fail: _onFail, name: _name, region_hint: _hint, ...fields } = rest;
  if (kind === 'assert_file') {
    const check = parsed(FileCheck, fields);
    return { ...step, needsWindow: false, run: (call) => checkFile(call, check) };
  }
  const [name, start, windowField] = kinds.get(kind) ?? [];
  if (!name)
    throw new Error(`${quote(kind, 40)} is not offered. Use ${[...kinds.keys()].join(', ')} or assert_file.`);
  if (kind === 'assert_template' && !fields.template_path)
    throw new Error('There are no stored templates, so give template_path.');
  if ('operation' in fields) throw new Error('A step has a kind, and no operation.');
  const tool = toolOf(tools, { tool: name });
  const request = { ...start, ...(kind === 'shortcut' && { app }), ...fields };
  tool.prepare(request);
  return {
    ...step,
    needsWindow: !!windowField,
    run: (call, window) =>
      resultOf(call, tool, { ...request, ...(windowField && { [windowField]: window }) }),
  };
}

async function checkFile(
  call: ToolCall,
  { path, check, min_kb }: z.output<typeof FileCheck>,
): Promise<Result> {
  const stats = await readOutside(call, errandFor(call, 'Look at', path, 'read'), () =>
    stat(resolveNamed(call, path)),
  );
  const [exists, size_kb] = [stats.isFile(), stats.size / 1024];
  const passed = exists && (check === 'file_exists' || size_kb >= min_kb);
  const outcome = { kind: check, path, exists, size_kb, passed };
  const message = exists ? `${quote(path)} has ${stats.size} bytes.` : `${quote(path)} is not a file.`;
  return { ...success(message, { outcome }), status: passed ? 'success' : 'error' };
}
