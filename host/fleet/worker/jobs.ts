import semver from 'semver';
import { version } from '../../base/version.ts';
import { DeskhandError } from '../../contract/index.ts';
import { shelves, type About, type Job, type JobRow } from '../job.ts';
import type { PoolBatch } from '../temporal/pool.ts';
import { PROTOCOL } from '../temporal/protocol.ts';
import { wrongKey } from '../temporal/seal.ts';
import type { FleetServer } from '../temporal/server.ts';
import { unshelve } from '../temporal/shelf.ts';

/** More than the parts that are open, with their jobs. */
const MAX_KEPT = 24;

/** Fails for a batch that this worker cannot read, or might run otherwise than its sender would. */
export function aboutOf({ about, protocol }: PoolBatch): About {
  const isAlike =
    !about ||
    semver.satisfies(about.version, `${semver.major(version)}.${semver.minor(version)}.x`, {
      includePrerelease: true,
    });
  if (protocol !== PROTOCOL || !isAlike)
    throw new DeskhandError(
      'protocol_mismatch',
      `The batch is from ${about ? `Deskhand ${about.version}` : 'another version of Deskhand'}, and this worker has the incompatible version ${version}.`,
      { hint: 'Install the same version on the workers and the submitter.' },
    );
  if (!about) throw wrongKey('The batch was sealed with');
  return about;
}

/** What a worker's desktops have lately needed from the shelf. */
export class Jobs {
  readonly #server: FleetServer;
  readonly #kept = new Map<string, Promise<unknown>>();

  constructor(server: FleetServer) {
    this.#server = server;
  }

  job({ shelf }: About): Promise<Job> {
    return this.#get(shelves.job(shelf)) as Promise<Job>;
  }

  rows({ shelf }: About, part: number): Promise<JobRow[]> {
    return this.#get(shelves.rows(shelf, part)) as Promise<JobRow[]>;
  }

  #get(name: string): Promise<unknown> {
    const kept = this.#kept;
    const value = kept.get(name) ?? unshelve(this.#server, name);
    value.catch(() => kept.delete(name));
    kept.delete(name);
    kept.set(name, value);
    for (const oldest of [...kept.keys()].slice(0, -MAX_KEPT)) kept.delete(oldest);
    return value;
  }
}
