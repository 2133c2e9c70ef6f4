import type { Grant } from '../authority/grant.ts';
import { DeskhandError, EVERY_ORIGIN, type WindowHandle, type WindowInfo } from '../contract/index.ts';
import type { liveCommands } from '../contract/live-commands.ts';
import type { ownDesktopCommands } from '../contract/own-desktops.ts';
import { Progress } from '../base/progress.ts';
import { orThrow } from '../session/desktop/shared-desktop.ts';
import { ANSWER_TIMEOUT_MS, MAX_TREE_NODES } from '../session/reading/window-reader.ts';
import { takePicture } from '../image/picture.ts';
import type { Session } from '../session/pipeline/session.ts';
import { WindowTree } from '../session/shown/window-tree.ts';
import { diagnose } from './diagnose.ts';
import type { Handlers } from './operator.ts';
import { desktopPicture, passInput } from './virtual-screen.ts';
import type { OperatorServices } from './services.ts';

type LiveCommandName =
  Exclude<keyof typeof liveCommands, 'startDemo' | 'startSelfTest'> | keyof typeof ownDesktopCommands;

export function liveHandlers(services: OperatorServices): Handlers<LiveCommandName> {
  const { authority, sessions } = services;
  const desktop = services.desktops.main;
  const { native } = desktop;

  const { holds } = authority;
  const { audit } = services.recorder;
  const clientOf = (sessionId: string) => sessions.require(sessionId).options.client;

  const grant = (id: string): [Session, Grant] => {
    for (const holder of services.sessions.all()) {
      const found = holder.access.live().find((one) => one.id === id);
      if (found) return [holder, found];
    }
    throw new DeskhandError('not_found', 'That grant has ended.');
  };

  const inTime = <T>(work: (signal: AbortSignal) => Promise<T>) =>
    Progress.run({ timeoutMs: ANSWER_TIMEOUT_MS }, (progress) => progress.race(work(progress.signal)));

  /** Protected windows stay unread even here: what a console shows can be recorded or looked over. */
  const unprotected = async (handle: WindowHandle, signal: AbortSignal, on = desktop) => {
    const all = await on.windows(signal);
    const window = all.find((other) => other.handle === handle);
    if (!window) throw new DeskhandError('missing_window', `There is no window ${handle}.`);
    authority.protection.requireWindow(window, all);
    orThrow(authority.holds.whyPrivate(window, all));
    return {
      window,
      all,
      family: authority.protection.familyOf(window, all),
    };
  };

  return {
    stop: ({ cause }) => authority.stop.pull(cause),
    resume: () => authority.stop.resume(),
    answerPrompt: (answer) => authority.prompts.answer(answer),
    pauseSession: ({ sessionId }) => holds.pause(clientOf(sessionId)),
    takeOver: ({ sessionId }) => sessions.takeOver(clientOf(sessionId)),
    continueSession({ sessionId }) {
      const client = clientOf(sessionId);
      if (holds.statusOf(client) === 'taken_over') return holds.handBack(client);
      holds.unpause(client);
      if (holds.statusOf(client) === 'paused')
        throw new DeskhandError(
          'user_active',
          'Every agent is paused. End that under "Your decisions in force".',
        );
    },
    endHold: ({ client, kind }) => (kind === 'pause' ? holds.unpause(client) : holds.handBack(client ?? '')),
    liftDenial({ id }) {
      const denial = authority.denials.lift(id);
      authority.decisions.emit({ type: 'denial_lifted', client: denial.client, denial });
    },
    extendGrant({ grantId, minutes, steps }) {
      const [{ access }, found] = grant(grantId);
      access.extend(found, minutes, steps);
    },
    revokeGrant({ grantId }) {
      const [{ access }, found] = grant(grantId);
      access.revoke(found);
    },
    answerPolicyEdit: ({ digest, accept }) => authority.policy.answerEdit(digest, accept),
    acceptEdit({ digest }) {
      const notice = services.guards.notices().find((one) => one.digest === digest);
      services.guards.accept(digest);
      audit.note('edit_accepted', `${notice?.file}: ${notice?.problem}`);
    },
    windowPicture: ({ window: handle, sessionId, maxWidth }) =>
      inTime(async (signal) => {
        const on = sessionId ? sessions.require(sessionId).desktop : desktop;
        const { window, family } = await unprotected(handle, signal, on);
        const capture = async (member: WindowInfo) =>
          (await on.native.driverFor(member, signal, EVERY_ORIGIN)).capture(member, signal);
        const { bytes, mimeType, width, height, provenance } = await takePicture(window, family, capture, {
          maxWidth,
        });
        return { url: `data:${mimeType};base64,${bytes.toString('base64')}`, width, height, provenance };
      }),
    listWindows: () =>
      inTime(async (signal) => {
        const all = await desktop.windows(signal);
        return all
          .filter((window) => window.kind !== 'popup')
          .map((window) => ({ ...window, protection: authority.protection.reason(window, all) }));
      }),
    windowTree: ({ window: handle, view = 'control', hidden }) =>
      inTime(async (signal) => {
        const { window, family, all } = await unprotected(handle, signal);
        const driver = await native.driverFor(window, signal, EVERY_ORIGIN);
        const tree = await driver.tree(window, { view, hidden, maxNodes: MAX_TREE_NODES }, signal);
        return { ...tree, root: new WindowTree(tree, window, family, all).root };
      }),
    async setOwnDesktop({ client, own }, by) {
      await services.ownDesktops.set(client, own);
      services.recorder.changeLog.noteSettings(by);
    },
    desktopPicture: ({ sessionId }) =>
      inTime((signal) => desktopPicture(sessions.require(sessionId), signal)),
    passInput: ({ sessionId, events }) =>
      inTime((signal) => passInput(sessions.require(sessionId), events, signal)),
    markOverlay: ({ window }) => inTime((signal) => native.windows.markOverlay(window, signal)),
    diagnose: () => inTime((signal) => diagnose(services, signal)),
  };
}
