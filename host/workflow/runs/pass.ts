import type { Control, Outputs, RunFailure, WindowHandle } from '../../contract/index.ts';
import { Watch } from '../targets/watch.ts';
import { readOutside } from '../../session/actions/outside.ts';
import type { Call } from '../../session/pipeline/session.ts';
import type { Surroundings, Tally } from '../targets/step-context.ts';
import { OpenedDialogs } from '../targets/dialogs.ts';
import { quote } from '../../base/text.ts';
import { failureOf, isFinal } from '../targets/errors.ts';
import { errandOf } from '../targets/files.ts';
import type { Context } from '../engine/context.ts';
import type { Course, Middle } from '../engine/course.ts';
import { contextFor, runFlow } from '../engine/flow.ts';
import { launchApplication, mustLaunchToLookUp } from '../engine/launch.ts';
import { requireValuesAhead } from '../engine/preflight.ts';
import { limits } from '../language/limits.ts';
import type { Flow } from '../format/load.ts';
import type { Change } from '../language/store.ts';
import type { Variables } from '../language/variables.ts';
import { pageHoldsOn } from '../../session/page-guards/page-holds.ts';

const LOOK_TIMEOUT_MS = 3000;
/** The output that names the files which a click, and no `Download`, has brought. */
const DOWNLOADS = 'downloads';

export interface ProgressNotes {
  entered: Course['entered'];
  /** Whether a step marked `once` may have gone out since then. */
  hasSentOnce(): boolean;
  passed(checkpoint: boolean, changes: Change[]): Promise<void>;
}

interface PassRequest {
  flow: Flow;
  params: Record<string, string>;
  lines?: Record<string, string>[];
  /** Set where it is noted how far the record comes. */
  notes?: ProgressNotes;
  middle?: Middle;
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
    lines,
    notes,
    middle,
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
    let frameRect: RunFailure['frameRect'];
    const onFailure = async () => {
      const { window } = result.tally;
      if (looked || window === undefined) return;
      looked = true;
      const picture = await briefly(cleanUp, (call) => frameOf(call, window, around.holdsSecret));
      result.frame = picture?.bytes;
      frameRect = picture?.provenance.source_rect;
      dialog = await briefly(cleanUp, (call) => dialogs.openNow(call));
      if (!dialog) result.shown = await briefly(cleanUp, (call) => dialogs.shownNow(call, shownBefore));
    };
    try {
      cancelled.throwIfAborted();
      const context = contextFor({
        flow,
        params,
        lines,
        around,
        tally: result.tally,
        call: { ...cleanUp, progress },
      });
      variables = context.variables;
      variables.addResults(verifies ?? {});
      if (middle) variables.restore(middle.changes);
      if (readsEnv)
        await readOutside(context.call, errandOf(context, 'read_environment', ''), () => Promise.resolve());
      await requireValuesAhead(context);
      if (!verifies || (await mustLaunchToLookUp(context))) await launchApplication(context);
      const onEnd = async () => {
        for (const file of await pageHoldsOn(session.desktop).awaitDownloads(context.call))
          context.variables.append(DOWNLOADS, file);
        const { tables } = context.variables;
        for (const key of tables.keys()) tables.requireWhole(key);
        const left = await dialogs.left(context.call);
        failsByDialog = !!left && !mayEndInDialog;
        if (failsByDialog) throw left;
        result.note = left?.message;
      };
      await runFlow(
        context,
        { cleanUp, onFailure, onEnd },
        { course: notes && courseOf(notes, context, onEnd), middle },
      );
    } catch (error) {
      const failure = failureOf(error);
      const said = dialog ?? (result.shown?.map((text) => quote(text, 300)).join(', ') || undefined);
      if (said && !failsByDialog) failure.message += `\n  ${dialog ? 'dialog' : 'shown'}: ${said}`;
      result.isFinal = isFinal(error);
      result.wasTested =
        failure.expected !== undefined && failure.code !== 'missing_window' && failure.step !== undefined;
      const rejected =
        (!result.isFinal && (failure.rejected || !!said || failure.code === 'invalid_request')) || undefined;
      result.failure = {
        ...failure,
        said,
        rejected,
        frameRect,
        inputSent: result.tally.inputSent ? 'yes' : 'no',
      };
    } finally {
      cancelled.removeEventListener('abort', cancel);
    }
    result.outputs = variables?.results ?? {};
    return result;
  });
}

/** Work that will not be done again is judged as the end of a run is: an application turns it down by a dialog. */
function courseOf(
  notes: ProgressNotes,
  { flow, variables, around }: Context,
  judge: () => Promise<void>,
): Course {
  // After any other phase, the next one may be meant to answer a dialog.
  let standsAlone = false;
  return {
    entered(place) {
      standsAlone = place.line !== undefined || place.phase === flow.workflow.phases.at(-1)?.name;
      return notes.entered(place);
    },
    async passed(checkpoint) {
      if (checkpoint || (standsAlone && notes.hasSentOnce())) await judge();
      await notes.passed(checkpoint, variables.takeChanges(around.holdsSecret));
    },
  };
}

/** A look after a failure must not hold up the run, or fail it again. */
function briefly<Result>(call: Call, look: (call: Call) => Promise<Result>): Promise<Result | undefined> {
  return call.progress
    .child({ timeoutMs: LOOK_TIMEOUT_MS }, (progress) => look({ ...call, progress }))
    .catch(() => undefined);
}

/** Nothing where the window cannot be seen, or shows a secret. */
function frameOf(call: Call, window: WindowHandle, isSecret: Surroundings['holdsSecret']) {
  const take = async (watch: Watch) => {
    const view = await watch.view(window);
    // A tree has only the start of a long value.
    const mayShowSecret = ({ name, value = '', valueCut }: Control) =>
      isSecret(name) || isSecret(value) || (valueCut && call.secrets?.any);
    if (!view || view.tree.nodes().some(mayShowSecret)) return undefined;
    return view.reader.picture();
  };
  return Watch.run(call, 'snapshot', 'the failure', take);
}
