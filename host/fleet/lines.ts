import { HelperProcess } from '../../native/helper/helper-process.ts';
import { untilAborted, type FleetPlace } from '../contract/index.ts';
import type { FleetHelperApi } from './fleet.helper.ts';
import { fleetVariablesOf, KEY_VARIABLE } from './variables.ts';

/** A host's connection to a fleet. The SDK runs in a helper process, so that loading it cannot delay Stop. */
export type FleetLine = <Method extends keyof FleetHelperApi>(
  method: Method,
  argument: Parameters<FleetHelperApi[Method]>[0],
  signal?: AbortSignal,
) => Promise<Awaited<ReturnType<FleetHelperApi[Method]>>>;

interface Open {
  helper: HelperProcess<FleetHelperApi>;
  connected: Promise<void>;
  users: number;
  idle?: NodeJS.Timeout;
}

const NEVER = new AbortController().signal;
const IDLE_MS = 10_000;

/** Those who use one fleet with one key share a line. */
export class FleetLines {
  readonly #open = new Map<string, Open>();
  readonly #keys = new Map<string, string | undefined>();

  /** A key that the operator has given the console serves all of this host's runs in that fleet. */
  keepKey({ address, pool }: FleetPlace, key: string | undefined): void {
    this.#keys.set(`${address} ${pool}`, key);
  }

  async use<Result>(
    { address, pool }: FleetPlace,
    variables: NodeJS.ProcessEnv,
    work: (line: FleetLine) => Promise<Result>,
    signal = NEVER,
  ): Promise<Result> {
    const key = this.#keys.get(`${address} ${pool}`) ?? variables[KEY_VARIABLE];
    const request = {
      place: { address, pool },
      env: fleetVariablesOf({ ...variables, [KEY_VARIABLE]: key }),
    };
    const name = JSON.stringify(request);
    const open = this.#open.get(name) ?? this.#connect(name, request);
    clearTimeout(open.idle);
    open.users++;
    try {
      await untilAborted(open.connected, signal);
      return await work((method, argument, own = NEVER) => open.helper.call(method, argument, own));
    } finally {
      if (!--open.users) open.idle = setTimeout(() => void this.#end(name, open), IDLE_MS).unref();
    }
  }

  async close(): Promise<void> {
    await Promise.all([...this.#open].map(([name, open]) => this.#end(name, open)));
  }

  #connect(name: string, request: Parameters<FleetHelperApi['connect']>[0]): Open {
    const helper = new HelperProcess<FleetHelperApi>('fleet', { stuckAfterMs: 60_000 });
    const open = { helper, connected: helper.call('connect', request, NEVER), users: 0 };
    const end = () => void this.#end(name, open);
    helper.crashes.subscribe(end);
    open.connected.catch(end);
    this.#open.set(name, open);
    return open;
  }

  #end(name: string, open: Open): Promise<void> {
    if (this.#open.get(name) === open) this.#open.delete(name);
    return open.helper.close();
  }
}
