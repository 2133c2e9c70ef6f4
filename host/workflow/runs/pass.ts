import type { Control, Outputs, RunFailure, WindowHandle } from '../../contract/index.ts';
import { Watch } from '../targets/watch.ts';
import { readOutside } from '../../session/actions/outside.ts';
import type { Call } from '../../session/pipeline/session.ts';
import type { Surroundings, Tally } from '../targets/step-context.ts';
import { OpenedDialogs } from '../targets/dialogs.ts';
import { quote } from '../../base/text.ts';
import { failureOf, isFinal } from '../targets/errors.ts';
import { errandOf } from '../targets/files.ts';
import { contextFor, runFlow } from '../engine/flow.ts';
import { launchApplication, mustLaunchToLookUp } from '../engine/launch.ts';
import { requireValuesAhead } from '../engine/preflight.ts';
import { limits } from '../language/limits.ts';
import type { Flow } from '../format/load.ts';
import type { Variables } from '../language/variables.ts';
import { pageHoldsOn } from '../../session/page-guards/page-holds.ts';

const LOOK_TIMEOUT_MS = 3000;
/** The output that names the files which a click, and no `Download`, has brought. */
const DOWNLOADS = 'downloads';

interface PassRequest {
  flow: Flow;
  params: Record<string, string>;
  around: Surroundings;
  /** Ends the work but lets `finally` phases run. */
  cancelled: AbortSignal;
  readsEnv: boolean;
  worksWindows: boolean;
  /** A dialog that is left open is only reported: its caller goes on from there. */
  mayEndInDialog: boolean;
  /** Set on a pass that looks a row up: the outputs of the pass that entered it. */
  verifies?: Outputs;
  /** What the application said of the row before. */
  shownBefore: readonly string[];
}

export interface PassResult {
  outputs: Outputs;
  failure?: RunFailure;
  /** Nothing may go on after its failure, as after Stop. */
  isFinal?: boolean;
  /** It failed by an expectation that was not met, and not on the way to it. */
  wasTested?: boolean;
  /** The texts that had appeared beside the form when it failed. */
  shown?: string[];
  tally: Tally;
  /** With `mayEndInDialog`, what would have been its failure. */
  note?: string;
  /** The window at the moment of failure, as PNG. */
  frame?: Buffer;
}

/** One pass through a workflow. It never rejects. */
export async function runPass(
  cleanUp: Call,
  {
    flow,
    params,
    around,
    cancelled,
    readsEnv,
    worksWindows,
    mayEndInDialog,
    verifies,
    shownBefore,
  }: PassRequest,
): Promise<PassResult> {
  const phaseLimit = flow.workflow.defaults.max_phases ?? limits.phases;
  const { session, progress: whole } = cleanUp;
  // Without a desktop, the first step fails and says why.
  const dialogs = new OpenedDialogs(
    worksWindows ? await session.desktop.windows(whole.signal).catch(() => []) : [],
  );
  const result: PassResult = {
    outputs: {},
    tally: { phaseLimit, phasesLeft: phaseLimit, inputSent: false, onceSent: false, dialogs },
  };
  return cleanUp.progress.child({}, async (progress) => {
    const cancel = () => progress.abort(cancelled.reason);
    cancelled.addEventListener('abort', cancel);
    let variables: Variables | undefined;
    let looked = false;
    let dialog: string | undefined;
    let failsByDialog = false;
    const onFailure = async () => {
      const { window } = result.tally;
      if (looked || window === undefined) return;
      looked = true;
      result.frame = await briefly(cleanUp, (call) => frameOf(call, window, around.holdsSecret));
      dialog = await briefly(cleanUp, (call) => dialogs.openNow(call));
      if (!dialog) result.shown = await briefly(cleanUp, (call) => dialogs.shownNow(call, shownBefore));
    };
    try {
      cancelled.throwIfAborted();
      const context = contextFor({
        flow,
        params,
        around,
        tally: result.tally,
        call: { ...cleanUp, progress },
      });
      variables = context.variables;
      variables.addResults(verifies ?? {});
      if (readsEnv)
        await readOutside(context.call, errandOf(context, 'read_environment', ''), () => Promise.resolve());
      await requireValuesAhead(context);
      if (!verifies || (await mustLaunchToLookUp(context))) await launchApplication(context);
      const onEnd = async () => {
        for (const file of await pageHoldsOn(session.desktop).awaitDownloads(context.call))
          context.variables.append(DOWNLOADS, file);
        const left = await dialogs.left(context.call);
        failsByDialog = !!left && !mayEndInDialog;
        if (failsByDialog) throw left;
        result.note = left?.message;
      };
      await runFlow(context, { cleanUp, onFailure, onEnd });
    } catch (error) {
      const failure = failureOf(error);
      const said = dialog ?? (result.shown?.map((text) => quote(text, 300)).join(', ') || undefined);
      if (said && !failsByDialog) failure.message += `\n  ${dialog ? 'dialog' : 'shown'}: ${said}`;
      result.isFinal = isFinal(error);
      result.wasTested =
        failure.expected !== undefined && failure.code !== 'missing_window' && failure.step !== undefined;
      const rejected =
        (!result.isFinal && (failure.rejected || !!said || failure.code === 'invalid_request')) || undefined;
      result.failure = { ...failure, said, rejected, inputSent: result.tally.inputSent ? 'yes' : 'no' };
    } finally {
      cancelled.removeEventListener('abort', cancel);
    }
    result.outputs = variables?.results ?? {};
    return result;
  });
}

/** A look after a failure must not hold up the run, or fail it again. */
function briefly<Result>(call: Call, look: (call: Call) => Promise<Result>): Promise<Result | undefined> {
  return call.progress
    .child({ timeoutMs: LOOK_TIMEOUT_MS }, (progress) => look({ ...call, progress }))
    .catch(() => undefined);
}

/** Nothing where the window cannot be seen, or shows a secret. */
function frameOf(
  call: Call,
  window: WindowHandle,
  isSecret: Surroundings['holdsSecret'],
): Promise<Buffer | undefined> {
  const take = async (watch: Watch) => {
    const view = await watch.view(window);
    // A tree has only the start of a long value.
    const mayShowSecret = ({ name, value = '', valueCut }: Control) =>
      isSecret(name) || isSecret(value) || (valueCut && call.secrets?.any);
    if (!view || view.tree.nodes().some(mayShowSecret)) return undefined;
    return (await view.reader.picture()).bytes;
  };
  return Watch.run(call, 'snapshot', 'the failure', take);
}
