import { sameProcess, type WindowHandle } from '../../contract/index.ts';
import type { Claim } from '../../session/desktop/application-holds.ts';
import type { Call } from '../../session/pipeline/session.ts';
import { flowsIn, type Flow } from '../format/load.ts';
import { isWindowAnchor } from '../language/declarations.ts';
import { bindParams, staticLookup } from '../language/variables.ts';
import { bindAnchor, windowsFitting } from '../targets/anchors.ts';

export interface HoldRequest {
  flow: Flow;
  params: Record<string, string>;
  /** All that the run was planned to work. */
  apps: readonly string[];
  locked: Record<string, WindowHandle>;
  /** Who others are told has them. */
  name: string;
  cancelled: AbortSignal;
  onWaiting(why: string): void;
}

/** Runs one row while nobody else can act in its applications. A process that it meets later is added by the pipeline. */
export async function whileHolding<T>(
  call: Call,
  request: HoldRequest,
  work: (call: Call) => Promise<T>,
): Promise<T> {
  const kept = request.apps.length ? [await takeTurn(call, request)] : [];
  try {
    return await work({ ...call, holding: { run: request.name, keep: (letGo) => kept.push(letGo) } });
  } finally {
    for (const letGo of kept) letGo();
  }
}

function takeTurn(call: Call, request: HoldRequest): Promise<() => void> {
  const { holds } = call.session.desktop;
  return call.progress.child({}, async (progress) => {
    const cancel = () => progress.abort(request.cancelled.reason);
    request.cancelled.addEventListener('abort', cancel);
    try {
      for (let claim = await claimFor(call, request); ;) {
        const atOnce = holds.tryTake(claim);
        if (atOnce) return atOnce;
        request.onWaiting(holds.whyNot(claim) ?? '');
        request.cancelled.throwIfAborted();
        const letGo = await holds.take(claim, progress);
        // The other run may have started or ended a process meanwhile.
        const [had, now] = [claim, (claim = await claimFor(call, request))];
        if (isWithin(now, had)) return letGo;
        letGo();
      }
    } finally {
      request.cancelled.removeEventListener('abort', cancel);
    }
  });
}

function isWithin(claim: Claim, held: Claim): boolean {
  return (
    claim.apps.every((app) => held.apps.includes(app)) &&
    claim.processes.every(
      (one) => held.apps.includes(one.app) || held.processes.some((other) => sameProcess(one, other)),
    )
  );
}

/** The processes that the anchors fit now. Where that cannot be told, it is every process of the application. */
async function claimFor({ session, progress, counted }: Call, request: HoldRequest): Promise<Claim> {
  const { flow, params, apps, locked, name } = request;
  const all = await session.desktop.windows(progress.signal).catch(() => []);
  const open = all.filter(
    ({ kind, process }) => kind !== 'popup' && (apps.includes(process.app) || apps.includes('*')),
  );
  const isPlain = !flow.workflow.launch && flowsIn(flow).length === 1;
  const lookup = staticLookup(flow, bindParams(flow, params, {}), {});
  const fitting = Object.entries(isPlain ? flow.workflow.anchors : {}).flatMap(([anchor, declared]) => {
    if (Object.hasOwn(locked, anchor)) return open.filter(({ handle }) => handle === locked[anchor]);
    try {
      return isWindowAnchor(declared) ? windowsFitting(bindAnchor(anchor, declared, lookup), open) : [];
    } catch {
      // Its step will say what is wrong with it.
      return [];
    }
  });
  const unsure = apps.filter((app) => app !== '*' && !fitting.some(({ process }) => process.app === app));
  const windows = [...fitting, ...open.filter(({ process }) => unsure.includes(process.app))];
  return { owner: counted, run: name, apps: unsure, processes: windows.map(({ process }) => process) };
}
