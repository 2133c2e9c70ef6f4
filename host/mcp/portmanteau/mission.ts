import { randomBytes } from 'node:crypto';
import { z } from 'zod';
import { DeskhandError } from '../../contract/index.ts';
import { runStep } from '../../session/pipeline/pipeline.ts';
import type { Session } from '../../session/pipeline/session.ts';
import { describeIssue } from '../../base/text.ts';
import type { Tool, ToolCall } from '../tool.ts';
import { needed, requestTool, success, type Result } from './define.ts';
import { FileName, MissionFiles } from './mission-files.ts';
import {
  checkSteps,
  MAX_MISSION_STEPS,
  MissionSteps,
  planMission,
  type MissionStep,
} from './mission-plan.ts';
import { runMission, type Mission } from './mission-run.ts';
import { refuse } from '../compat/refusals.ts';
import { outlasting } from './step-runs.ts';
import { operationIn } from './unused-arguments.ts';

const MAX_REMEMBERED = 50;
const steps = z.array(z.looseObject({})).max(MAX_MISSION_STEPS).optional();

const input = z.strictObject({
  operation: z
    .enum(['plan', 'run', 'run_preset', 'workflow', 'status', 'cancel', 'record', 'replay'])
    .default('run'),
  goal: z.string().max(4000).default(''),
  mission_id: FileName.optional(),
  steps: steps.describe('Each is {tool, params, label, window_handle, store_as}'),
  actions: steps,
  app: z.string().optional(),
  timeout: z.number().min(1).max(3600).optional(),
  preset_name: z.string().optional(),
  strategy: z.enum(['element', 'visual']).default('element'),
});
type Args = z.output<typeof input>;

const missionsBySession = new WeakMap<Session, Map<string, Mission>>();

function remember(
  { session }: ToolCall,
  { mission_id = `mission_${randomBytes(6).toString('hex')}`, goal }: Args,
  planned: MissionStep[],
): Mission {
  const mission: Mission = {
    mission_id,
    status: 'planned',
    goal,
    steps: planned,
    results: [],
    started: null,
    ended: null,
  };
  const missions = [...(missionsBySession.get(session) ?? []), [mission_id, mission] as const];
  missionsBySession.set(session, new Map(missions.slice(-MAX_REMEMBERED)));
  return mission;
}

function stepsFrom(given: unknown): MissionStep[] {
  const parsed = MissionSteps.safeParse(given);
  if (parsed.success) return parsed.data;
  throw new DeskhandError(
    'invalid_request',
    `steps: ${parsed.error.issues.slice(0, 3).map(describeIssue).join('; ')}`,
  );
}

/** `tools` are the ones that a step may name. */
export function missionTool(tools: readonly Tool[]): Tool {
  /** The same call again joins a mission that outlasted its call. */
  function execute(
    call: ToolCall,
    args: Args,
    mission: () => Mission,
    more = (_data: { succeeded: number }) => ({}),
  ): Promise<Result> {
    const work = async (within: ToolCall) => {
      const started = mission();
      checkSteps(tools, started.steps);
      const timeoutMs = args.timeout
        ? args.timeout * 1000
        : args.operation === 'workflow'
          ? 120_000
          : undefined;
      const result = await within.progress.child({ timeoutMs }, (progress) =>
        runMission({ ...within, progress }, tools, started),
      );
      return {
        ...result,
        data: { ...(result.data as object), ...more(result.data as { succeeded: number }) },
      };
    };
    return outlasting(call, args, 'mission', work);
  }

  async function plan(call: ToolCall, args: Args): Promise<Result> {
    const planned = await runStep(call, { verb: 'plan' }, () => planMission(call, tools, args.goal));
    if ('question' in planned) {
      return {
        status: 'clarification_needed',
        message: planned.question,
        data: { goal: args.goal },
        recovery_tip: 'Ask the user, then plan again.',
      };
    }
    const { mission_id, goal, steps } = remember(call, args, planned.steps);
    const recovery_tip = 'Review the steps. Then call run with this mission_id.';
    const status = args.operation === 'plan' ? 'success' : 'blocked';
    return {
      status,
      message: 'The mission is planned. Nothing has run.',
      data: { mission_id, goal, steps, total: steps.length },
      recovery_tip,
    };
  }

  return requestTool({
    name: 'automation_mission',
    description:
      'Runs several steps. With only a goal, your own model plans them, and the plan comes back for review before run carries it out.',
    input,
    onlyLooks: operationIn(['plan', 'status']),
    inert: ['strategy'],
    async run(call, args) {
      const { operation, mission_id: id } = args;
      const files = new MissionFiles(call.services.home);
      const known = missionsBySession.get(call.session)?.get(id ?? '');
      const fresh = (planned: () => MissionStep[]) => () => remember(call, args, planned());
      if (operation === 'plan') return plan(call, args);
      if (operation === 'run') {
        if (args.steps)
          return execute(
            call,
            args,
            fresh(() => stepsFrom(args.steps)),
          );
        if (known && known.status !== 'planned' && known.status !== 'running')
          return refuse(call, `Mission ${id} is already ${known.status}.`);
        return known ? execute(call, args, () => known) : plan(call, args);
      }
      if (operation === 'workflow') {
        const { actions } = await needed(call, args, 'actions');
        const start = args.app
          ? [{ tool: 'system', params: { operation: 'start_app', app_path: args.app } }]
          : [];
        return execute(
          call,
          args,
          fresh(() => stepsFrom([...start, ...actions])),
        );
      }
      if (operation === 'run_preset') {
        const name = args.preset_name || args.goal;
        return name && name !== 'list'
          ? execute(
              call,
              args,
              fresh(() => files.preset(name)),
            )
          : success('Listed the presets.', { presets: files.presets() });
      }
      if (operation === 'record') {
        const { steps: recorded } = await needed(call, args, 'steps');
        const mission_id = id ?? remember(call, args, []).mission_id;
        await runStep(call, { verb: 'record_mission' }, () =>
          Promise.resolve(files.append(mission_id, recorded)),
        );
        return success('Recorded the steps.', { mission_id, count: recorded.length });
      }
      const { mission_id } = await needed(call, args, 'mission_id');
      if (operation === 'replay')
        return execute(
          call,
          args,
          fresh(() => files.recorded(mission_id)),
          ({ succeeded }) => ({ executed: succeeded }),
        );
      if (operation === 'status')
        return known
          ? success(`The mission is ${known.status}.`, known)
          : refuse(call, `There is no mission ${id}.`, 'not_found');
      if (known) known.status = 'cancelled';
      await runStep(call, { verb: 'cancel_mission' }, () => Promise.resolve(files.remove(mission_id)));
      return success('The mission is cancelled.', { mission_id, status: 'cancelled' });
    },
  });
}
