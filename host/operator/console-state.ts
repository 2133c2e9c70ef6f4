import {
  familyOf,
  intersection,
  isOnScreen,
  type ConsoleState,
  type ControlledWindow,
  type SessionView,
  type WindowInfo,
} from '../contract/index.ts';
import { controlledWindows, type Engine } from '../engine.ts';
import { displayChord, parseChord } from '../session/chord.ts';
import type { Session } from '../session/session.ts';
import { version } from '../version.ts';

/** Far enough around a window to take in its banner and border. */
const OVERLAY_MARGIN = 48;

export function consoleState(engine: Engine): ConsoleState {
  const { authority, settings, desk } = engine;
  return {
    version,
    settings,
    stop: authority.stop.state,
    stopKeys: {
      key: displayChord(parseChord(settings.stop_key)),
      chord: displayChord(parseChord(settings.stop_chord)),
      corner: settings.stop_corner === 'off' ? undefined : settings.stop_corner,
    },
    killSwitch: engine.restrictions.killSwitch ?? false,
    desktop: { platform: desk.desktop.platform, virtual: desk.virtual, problem: desk.problem },
    sessions: [...engine.sessions.values()].map((session) => sessionView(engine, session)),
    prompts: authority.prompts.list(),
    policy: authority.policy.view(),
    guards: engine.guards.notices(),
    workflows: engine.workflows.state,
    audit: { lines: engine.recorder.audit.lines, problem: engine.recorder.audit.problem },
    storage: { spaceLeft: engine.recorder.spaceLeft, clockDoubt: engine.recorder.clock.doubt },
  };
}

function sessionView({ recorder, ownDesktops }: Engine, session: Session): SessionView {
  const all = session.desk.known;
  return {
    ...session.access.requester,
    toolSet: session.options.toolSet,
    startedAt: session.startedAt,
    status: session.status,
    dryRun: session.context.restrictions.dryRun ?? false,
    virtual: session.desk.virtual,
    display: ownDesktops.displayOf(session.options.client),
    grants: session.access.live().map((grant) => grant.view()),
    windows: controlledWindows(session, all).map((window) => controlledWindow(window, all)),
    steps: session.feed.map((step) => ({ ...step, log: step.log.slice(-10) })),
    recordings: recorder.of(session).takes.map(({ recording }) => recording.status),
    pointer: session.pointer,
  };
}

function controlledWindow(window: WindowInfo, all: readonly WindowInfo[]): ControlledWindow {
  const { handle, title, frame } = window;
  const surroundings = {
    x: frame.x - OVERLAY_MARGIN,
    y: frame.y - OVERLAY_MARGIN,
    width: frame.width + 2 * OVERLAY_MARGIN,
    height: frame.height + 2 * OVERLAY_MARGIN,
  };
  const family = familyOf(window, all);
  const coveredBy = all
    .slice(0, all.indexOf(window))
    .filter((other) => other.kind !== 'popup' && isOnScreen(other) && !family.includes(other))
    .flatMap((other) => intersection(other.frame, surroundings) ?? []);
  return { handle, app: window.process.app, title, frame, coveredBy, onScreen: isOnScreen(window) };
}
