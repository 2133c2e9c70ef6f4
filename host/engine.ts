import { Authority, type AuthorityOptions } from './authority/authority.ts';
import { ClientTokens } from './authority/client-tokens.ts';
import { Guards } from './authority/guards.ts';
import { Accepted } from './base/accepted.ts';
import { Listeners, type Desktop } from './contract/index.ts';
import { Desks } from './fleet/desks/desks.ts';
import { Fleet } from './fleet/fleet.ts';
import { ProfileStore } from './profiles/store.ts';
import { Recorder } from './recording/index.ts';
import { Preparations } from './session/pipeline/capture-preparations.ts';
import type { Restrictions } from './session/pipeline/restrictions.ts';
import type { StepObserver } from './session/pipeline/step-record.ts';
import { Desktops } from './session/registry/desktops.ts';
import { OwnDesktops } from './session/registry/own-desktops.ts';
import { Sessions } from './session/registry/sessions.ts';
import { SettingsStore } from './settings/settings.ts';
import { Lessons } from './teaching/lessons.ts';
import { Vision } from './vision/vision.ts';
import { Workflows } from './workflow/workflows.ts';
import { putWindowBack } from './session/input/delivery.ts';

interface EngineOptions extends AuthorityOptions {
  desktop: Desktop;
  virtual?: boolean;
  /** Its host holds the home's lock. */
  ownsHome?: boolean;
  /** What the programs on agents' own desktops inherit. */
  env?: NodeJS.ProcessEnv;
  /** Applies to every session. */
  restrictions?: Restrictions;
}

/** Wires the host's parts together, with no way in from outside the process. Each part names what it needs of these. */
export class Engine {
  readonly home: string;
  readonly restrictions: Restrictions;
  /** Something that the console shows has changed. */
  readonly changes = new Listeners();
  readonly settings: SettingsStore;
  readonly authority: Authority;
  readonly tokens: ClientTokens;
  readonly guards: Guards;
  readonly vision: Vision;
  readonly profiles: ProfileStore;
  readonly sessions: Sessions;
  readonly desktops: Desktops;
  readonly ownDesktops: OwnDesktops;
  readonly observers: StepObserver[] = [];
  readonly fleet: Fleet = new Fleet(this);
  readonly desks: Desks;
  readonly recorder: Recorder;
  readonly workflows: Workflows;
  readonly lessons: Lessons;
  readonly #preparations: Preparations;
  #closing = false;

  constructor(options: EngineOptions) {
    const { home, restrictions = {} } = options;
    this.home = home;
    this.restrictions = restrictions;
    const accepted = new Accepted(home, options.ownsHome);
    const settings = (this.settings = new SettingsStore(home, accepted));
    const vision = (this.vision = new Vision({ home, languages: () => settings.current.ocr_languages }));
    const profiles = (this.profiles = new ProfileStore(home, process.env, accepted));
    this.tokens = new ClientTokens(home, accepted);
    const authority = (this.authority = new Authority(options, accepted));
    const { observers } = this;
    const sessions = (this.sessions = new Sessions({
      context: () => ({
        home,
        authority,
        restrictions,
        observers,
        vision,
        profiles,
        preparations: this.#preparations,
      }),
      holds: authority.holds,
      desktopOf: (client) => this.ownDesktops.running(client) ?? this.desktops.main,
      hasRun: (client) => this.workflows.state.active.some((run) => run.client === client),
    }));
    this.recorder = new Recorder(this);
    observers.push(this.recorder);
    const { stop, prompts, policy, protection, holds, denials } = authority;
    this.desktops = new Desktops({
      main: options.desktop,
      virtual: options.virtual,
      sessions,
      stop,
      settings,
    });
    this.desks = new Desks(this, options.env);
    this.ownDesktops = new OwnDesktops(this, options.env);
    this.workflows = new Workflows(this);
    this.lessons = new Lessons(this);
    this.#preparations = new Preparations(home, this.desktops.main, putWindowBack);
    settings.confined.subscribe((client) => this.ownDesktops.confine(client));
    this.guards = new Guards(authority, [settings, profiles, this.tokens], accepted);
    for (const { changes } of [
      prompts,
      policy,
      protection,
      holds,
      denials,
      sessions,
      this.desktops,
      this.guards,
    ])
      changes.subscribe(() => this.changes.emit());
  }

  async close(): Promise<void> {
    if (this.#closing) return;
    this.#closing = true;
    this.recorder.hostIsEnding = true;
    this.sessions.close();
    await this.lessons.close();
    await Promise.all([this.vision.close(), this.#preparations.close()]);
    await this.desktops.releaseAll();
    await this.workflows.close();
    await Promise.all([this.desks.close(true), this.fleet.close()]);
    await this.recorder.close();
    await this.ownDesktops.close();
    this.guards.close();
    this.authority.policy.close();
    await this.desktops.remove(this.desktops.main);
  }
}
