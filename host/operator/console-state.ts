import type { ConsoleState, SessionView } from '../contract/index.ts';
import { displayChord, parseChord } from '../keys/chord.ts';
import type { Session } from '../session/pipeline/session.ts';
import { version } from '../base/version.ts';
import type { OperatorServices } from './services.ts';
import { controlledWindow, controlledWindows } from '../session/registry/controlled-windows.ts';

export function consoleState(services: OperatorServices): ConsoleState {
  const { authority } = services;
  const settings = services.settings.current;
  const desktop = services.desktops.main;
  return {
    version,
    settings,
    stop: authority.stop.state,
    stopKeys: {
      key: displayChord(parseChord(settings.stop_key)),
      chord: displayChord(parseChord(settings.stop_chord)),
      corner: settings.stop_corner === 'off' ? undefined : settings.stop_corner,
    },
    killSwitch: services.restrictions.killSwitch ?? false,
    desktop: {
      platform: desktop.native.platform,
      virtual: desktop.virtual,
      problem: desktop.problem,
      drawsOverlays: !!desktop.native.windows.drawOverlays,
    },
    sessions: services.sessions.all().map((session) => sessionView(services, session)),
    holds: authority.holds.view(
      [desktop, ...services.sessions.all().map((session) => session.desktop)].flatMap(({ known }) => known),
    ),
    denials: authority.denials.view(),
    prompts: authority.prompts.list(),
    policy: authority.policy.view(),
    guards: services.guards.notices(),
    workflows: services.workflows.state,
    lesson: services.lessons.view,
    picking: services.lessons.picker.waiting,
    audit: { lines: services.recorder.audit.lines, problem: services.recorder.audit.problem },
    storage: { spaceLeft: services.recorder.spaceLeft, clockDoubt: services.recorder.clock.doubt },
  };
}

function sessionView({ recorder, ownDesktops }: OperatorServices, session: Session): SessionView {
  const all = session.desktop.known;
  return {
    ...session.access.requester,
    toolSet: session.options.toolSet,
    startedAt: session.startedAt,
    status: session.status,
    dryRun: session.context.restrictions.dryRun ?? false,
    virtual: session.desktop.virtual,
    display: ownDesktops.displayOf(session.options.client),
    grants: session.access.live().map((grant) => grant.view()),
    windows: controlledWindows(session, all).map((window) => controlledWindow(window, all)),
    steps: session.feed.map((step) => ({ ...step, log: step.log.slice(-10) })),
    recordings: recorder.of(session).takes.map(({ recording }) => recording.status),
    pointer: session.pointer,
  };
}
