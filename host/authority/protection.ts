import path from 'node:path';
import {
  CONSOLE_TITLE,
  DeskhandError,
  Listeners,
  nameInId,
  familyOf,
  type WindowInfo,
} from '../contract/index.ts';
import { windowLabel, word } from '../base/text.ts';
import { ownerChain } from './grant.ts';
import { appKey } from './policy/rules.ts';

interface ProtectedKind {
  reason: string;
  names: string;
  pattern?: RegExp;
}

export const SECURITY_PROMPT = 'a system security prompt';

const kinds: ProtectedKind[] = [
  {
    reason: 'a terminal',
    names: `alacritty blackbox cmd cmder conemu conemu64 conhost consolewindowclass contour cool-retro-term eterm
      foot footclient ghostty guake hyper kgx kitty konsole mintty mlterm openconsole powershell powershell_ise
      pterm ptyxis putty pwsh rio roxterm sakura st stterm tabby terminator terminology termite termius tilda
      org.gnome.console tilix uxterm warp wsl wslhost wt xterm yakuake cascadia_hosting_window_class`,
    pattern: /terminal|rxvt|^wezterm/,
  },
  {
    reason: 'a password manager',
    names: `bitwarden dashlane enpass kwalletd5 kwalletd6 lastpass nordpass proton-pass protonpass qtpass
      me.proton.pass roboform seahorse secrets gnome-secrets`,
    pattern: /password|^keepass|^kwalletmanager|^pwsafe/,
  },
  {
    reason: 'a lock screen',
    names: 'i3lock light-locker lockapp logonui slock swaylock xlock xsecurelock xtrlock',
    pattern: /screensaver|screenlocker|greeter/,
  },
  {
    reason: SECURITY_PROMPT,
    names: `authhost consent credentialuibroker gcr-prompter gksu kdesu lxqt-sudo sechealthui securityhealthhost
      systemsettings`,
    pattern: /polkit|policykit|pinentry|askpass/,
  },
  {
    reason: 'a launcher that runs any command',
    names: 'dmenu gmrun krunner lxqt-runner rofi xfce4-appfinder xfrun4 searchhost startmenuexperiencehost',
  },
  { reason: 'part of Deskhand', names: 'deskhand' },
];

const byName = new Map(
  kinds.flatMap(({ names, reason }) => names.split(/\s+/).map((name) => [name, reason])),
);

function reasonForName(name: string): string | undefined {
  return (
    byName.get(name) ??
    byName.get(nameInId(name) ?? '') ??
    kinds.find(({ pattern }) => pattern?.test(name))?.reason
  );
}

function reasonForProgram({ process, className }: WindowInfo): string | undefined {
  const names = [process.app, path.win32.basename(process.executable), process.package ?? '', className];
  return [...new Set(names.map(appKey))].map(reasonForName).find(Boolean);
}

function refusal(subject: string, reason: string): DeskhandError {
  return new DeskhandError('hard_denied', `${subject} is protected: it is ${reason}.`, {
    hint: 'No grant covers it. Leave it to the person, and do not look for another way in.',
  });
}

/** What no grant can cover. */
export class Protection {
  readonly changes = new Listeners();
  readonly #consoles = new Set<readonly number[]>([[process.pid]]);
  /** Where the console is served to browsers, if it is. */
  consolePort?: string;

  /** The refusal for a web origin that could be the console's. Any name can be made to mean this machine. */
  consoleAt(origin: string): DeskhandError | undefined {
    return new URL(origin).port === this.consolePort ? refusal(origin, "Deskhand's console") : undefined;
  }

  /** Protects the processes that show a console, until the returned function is called. */
  addConsole(pids: readonly number[]): () => void {
    this.#consoles.add(pids);
    this.changes.emit();
    return () => void this.#consoles.delete(pids);
  }

  /** Whether any console is connected, so that a prompt can be seen. */
  get hasConsole(): boolean {
    return this.#consoles.size > 1 || (!!process.versions.electron && !process.env.ELECTRON_RUN_AS_NODE);
  }

  reason(window: WindowInfo, all: readonly WindowInfo[]): string | undefined {
    for (const member of ownerChain(window, all)) {
      const reason = this.#ownReason(member, all);
      if (reason) return reason;
    }
    return undefined;
  }

  /** Those of `all` that a grant could cover. */
  unprotected(all: readonly WindowInfo[]): WindowInfo[] {
    return all.filter((window) => !this.reason(window, all));
  }

  /** The window with its dialogs and popups, topmost first, less any that is protected. */
  familyOf(window: WindowInfo, all: readonly WindowInfo[]): WindowInfo[] {
    return familyOf(window, all).filter((member) => !this.reason(member, all));
  }

  requireWindow(window: WindowInfo, all: readonly WindowInfo[]): void {
    const reason = this.reason(window, all);
    if (reason) throw refusal(windowLabel(window), reason);
  }

  requireApp(app: string, runsInTerminal = false): void {
    const reason = runsInTerminal ? 'a terminal' : reasonForName(appKey(app));
    if (reason) throw refusal(word(app), reason);
  }

  showsConsole({ process: { pid } }: WindowInfo, all: readonly WindowInfo[]): boolean {
    // The title marks a console whose connection cannot be traced, as through a tunnel.
    return (
      [...this.#consoles].some((pids) => pids.includes(pid)) ||
      all.some((other) => other.process.pid === pid && other.title.includes(CONSOLE_TITLE))
    );
  }

  #ownReason(window: WindowInfo, all: readonly WindowInfo[]): string | undefined {
    if (!window.process.pid) return 'a window whose program cannot be identified';
    if (this.showsConsole(window, all)) return "showing Deskhand's console";
    // The panel holds Deskhand's tray icon, and starts any program.
    if (window.kind === 'shell') return 'part of the desktop shell';
    return reasonForProgram(window);
  }
}
