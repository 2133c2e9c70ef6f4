import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { z } from 'zod';
import { DeskhandError, describePlace, type LibraryEntry } from '../../contract/index.ts';
import { quote } from '../../base/text.ts';
import { AgentWorkflows, type AgentSource } from '../../workflow/for-agents.ts';
import { formatFinding } from '../../workflow/format/findings.ts';
import { keepPromotion } from '../../workflow/promotion/keep.ts';
import { describeEnding } from '../../workflow/report.ts';
import type { Run } from '../../workflow/runs/run.ts';
import { workflowHelper } from '../../workflow/workflow-helper.ts';
import { defineTool, type Reply, type ToolCall } from '../tool.ts';

const MAX_TEXT_BYTES = 7000;
const REPLY_MARGIN_MS = 4000;

/** By what was asked: runs whose end the agent has not heard yet, so that asking again joins them. */
const unheard = new WeakMap<object, Map<string, Promise<Run>>>();

function clipped(text: string, rest: string): string {
  const bytes = Buffer.from(text);
  return bytes.length <= MAX_TEXT_BYTES
    ? text
    : `${bytes.subarray(0, MAX_TEXT_BYTES).toString()}\n… cut short. ${rest}`;
}

function sourceOf({ file, yaml }: { file?: string; yaml?: string }): AgentSource {
  if (file !== undefined && yaml === undefined) return { file };
  if (yaml !== undefined && file === undefined) return { yaml };
  throw new DeskhandError('invalid_request', 'Give either file or yaml.');
}

/** Waits for the run for as long as the call may, and says how it stands. */
async function report({ progress, session }: ToolCall, run: Run, cancelIfAbandoned: boolean): Promise<Reply> {
  const unsubscribe = run.events.subscribe(
    (event) => event.type === 'Log' && event.level !== 'DEBUG' && progress.log(event.message),
  );
  try {
    await progress.next(
      (wake) => (void run.done.then(wake), () => undefined),
      progress.remainingMs - REPLY_MARGIN_MS,
    );
  } catch (error) {
    if (cancelIfAbandoned) run.cancel();
    // Stop ends the run too, and its account says more.
    if (!session.obstacle() || session.status === 'taken_over') throw error;
    await run.done;
  } finally {
    unsubscribe();
  }
  const { id, status, position, endedAt, dryRun } = run.summary;
  const lines = [`run: ${id}`, `status: ${status}`, ...(dryRun ? ['note: Dry run: nothing was sent.'] : [])];
  if (status === 'waiting') {
    throw new DeskhandError(
      'approval_pending',
      `The operator has not answered yet. The prompt for run ${id} stays up.`,
      {
        hint: 'Repeat the same call to go on waiting, or cancel the run.',
      },
    );
  }
  if (!endedAt) {
    const at = position
      ? [`at: ${describePlace(position)}, step ${position.step}/${position.steps} ${quote(position.intent)}`]
      : [];
    return { text: [...lines, ...at, 'still running: call status to go on waiting'].join('\n') };
  }
  const asked = unheard.get(session);
  for (const [key, started] of asked ?? []) if ((await started.catch(() => run)) === run) asked?.delete(key);
  const outputs = JSON.stringify(run.outputs);
  const file = path.join(session.folder(), `${id}.outputs.json`);
  if (Buffer.byteLength(outputs) > MAX_TEXT_BYTES / 2) writeFileSync(file, outputs);
  const text = [
    ...(status === 'completed' ? [] : [describeEnding(run.detail)]),
    ...lines,
    `outputs: ${outputs}`,
  ].join('\n');
  return { text: clipped(text, `All the outputs are in ${file}`), isError: status !== 'completed' };
}

async function list({ services, progress }: ToolCall): Promise<Reply> {
  const entries = await workflowHelper.call('list', services.workflows.library.place, progress.signal);
  const listed = (params: LibraryEntry['params']) =>
    params.map((param) => `${param.name}${param.default === undefined ? '' : '?'}`).join(', ');
  const lines = entries.map(({ id, description = '', params, lines: ofLines, findings }) => {
    const names = `${listed(params)}${ofLines.length ? `; lines: ${listed(ofLines)}` : ''}`;
    const broken = findings.some(({ severity }) => severity === 'error') ? ' [has errors]' : '';
    return `- ${quote(id)} (${names})${broken}: ${quote(description.split('\n')[0] ?? '', 120)}`;
  });
  return { text: clipped(lines.join('\n') || 'The library is empty.', 'Ask the user for the name.') };
}

export const workflowTool = defineTool({
  name: 'workflow',
  description:
    'Deterministic YAML workflows. run and check take file (a path, or an id from list) or yaml; a run asks the user once for all that it needs. status waits for the latest run. promote writes your recording (file: its path) as a workflow.',
  input: z.strictObject({
    action: z.enum(['list', 'check', 'run', 'status', 'cancel', 'promote']),
    file: z.string().min(1).optional(),
    yaml: z.string().optional(),
    params: z.record(z.string(), z.string()).optional(),
    lines: z.array(z.record(z.string(), z.string())).optional(),
    run: z.string().optional(),
  }),
  async run(call, args) {
    const { session } = call;
    const workflows = new AgentWorkflows(call);
    const obstacle = session.obstacle();
    if (obstacle) throw obstacle;
    switch (args.action) {
      case 'list':
        return list(call);
      case 'check': {
        const { findings, hash } = await workflows.check(sourceOf(args));
        const isError = findings.some(({ severity }) => severity === 'error');
        const heading = isError ? 'invalid_request: The workflow has errors.' : `ok\nhash: ${hash}`;
        return {
          text: clipped(
            [heading, ...findings.map(formatFinding)].join('\n'),
            'Correct these, and check again.',
          ),
          isError,
        };
      }
      case 'run': {
        const asked = unheard.get(session) ?? new Map<string, Promise<Run>>();
        const key = JSON.stringify([
          args.file,
          args.yaml,
          Object.entries(args.params ?? {}).sort(),
          args.lines,
        ]);
        const started = asked.get(key) ?? workflows.start(sourceOf(args), args.params, { lines: args.lines });
        unheard.set(session, asked.set(key, started));
        return started
          .then((run) => report(call, run, true))
          .catch((error: unknown) => {
            if (DeskhandError.from(error).code !== 'approval_pending') asked.delete(key);
            throw error;
          });
      }
      case 'status':
        return report(call, workflows.run(args.run), false);
      case 'cancel': {
        const run = workflows.run(args.run);
        run.cancel();
        await call.progress.next(
          (wake) => (void run.done.then(wake), () => undefined),
          call.progress.remainingMs - 2 * REPLY_MARGIN_MS,
        );
        const { text } = await report(call, run, false);
        return { text };
      }
      case 'promote': {
        const { name, yaml } = await workflows.promote(args.file);
        const file = keepPromotion(session.folder(), { name, yaml });
        return { text: clipped(`path: ${file}\n${yaml}`, 'The file has all of it.') };
      }
    }
  },
});
