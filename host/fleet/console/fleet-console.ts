import { DeskhandError, type FleetPlace, type FleetView } from '../../contract/index.ts';
import type { FleetLine, FleetLines } from '../lines.ts';
import { isSdkInstalled } from '../temporal/sdk.ts';
import { OwnFleet, temporalCommand } from './own-fleet.ts';

/** The fleet that the console has been pointed at, or has started. */
export class FleetConsole {
  readonly #lines: FleetLines;
  readonly #home: () => string;
  #place?: FleetPlace;
  #own?: OwnFleet;
  #busy?: string;

  constructor(lines: FleetLines, home: () => string) {
    this.#lines = lines;
    this.#home = home;
  }

  get place(): FleetPlace {
    if (this.#place) return this.#place;
    throw new DeskhandError('invalid_request', 'No fleet has been chosen.', {
      hint: 'Find or start one on the Fleet page.',
    });
  }

  use<Result>(work: (line: FleetLine) => Promise<Result>, place = this.place): Promise<Result> {
    return this.#lines.use(place, process.env, work);
  }

  /** With `briefly`, it does not ask the server. */
  async view(briefly: boolean): Promise<FleetView> {
    const view = {
      place: this.#place,
      busy: this.#busy,
      keyFile: this.#own?.keyFile,
      canStart: !!temporalCommand(),
    };
    if (!view.place || view.busy || briefly) return view;
    return this.use((line) => line('status', undefined)).then(
      (status) => ({ ...view, status }),
      (error: unknown) => ({ ...view, problem: DeskhandError.from(error).toJSON() }),
    );
  }

  find(place: FleetPlace, key?: string): Promise<void> {
    return this.#alone(() => this.#connect(place, key));
  }

  start({ port, desktops, command }: { port: number; desktops: number; command?: string }): Promise<void> {
    return this.#alone(async () => {
      const own = (this.#own = new OwnFleet(this.#home(), port));
      this.#busy = 'Starting Temporal’s server…';
      await own.startServer();
      await this.#connect(own.place, own.key);
      this.#busy = 'Starting the desktops…';
      await own.startWorker(desktops, command);
    });
  }

  async leave(): Promise<void> {
    const [place, own] = [this.#place, this.#own];
    this.#busy = own && 'Finishing the rows in hand…';
    await own?.close();
    if (place) this.#lines.keepKey(place, undefined);
    this.#place = this.#own = this.#busy = undefined;
  }

  async #connect(place: FleetPlace, key?: string): Promise<void> {
    this.#busy = isSdkInstalled() ? 'Connecting…' : 'Installing Temporal’s SDK (300 MB, once)…';
    this.#place = place;
    this.#lines.keepKey(place, key);
    await this.use((line) => line('requireKey', undefined));
  }

  async #alone(work: () => Promise<void>): Promise<void> {
    if (this.#busy ?? this.#place)
      throw new DeskhandError('invalid_request', 'This console already has a fleet. Leave that one first.');
    try {
      await work();
      this.#busy = undefined;
    } catch (error) {
      await this.leave();
      throw error;
    }
  }
}
