import type { fleetCommands } from '../contract/fleet.ts';
import type { Handlers } from './operator.ts';
import type { OperatorServices } from './services.ts';

export function fleetHandlers({ fleet, recorder }: OperatorServices): Handlers<keyof typeof fleetCommands> {
  const chosen = fleet.console;
  return {
    readFleet: ({ briefly }) => chosen.view(briefly),
    findFleet: ({ key, ...place }) => chosen.find(place, key || undefined),
    startFleet: (request) => chosen.start(request),
    leaveFleet: () => chosen.leave(),
    async controlFleet({ action, batch }, by) {
      const { pool, address } = chosen.place;
      await chosen.use((line) => line(action, batch));
      const event = action === 'stop' ? 'fleet_stopped' : 'fleet_resumed';
      recorder.audit.note(
        event,
        `${batch ? `The batch ${batch} of the` : 'The'} pool ${pool} at ${address}`,
        { by },
      );
    },
    followFleetBatch: async ({ batch }) => ({
      runId: (await fleet.attach(batch, chosen.place, process.env)).id,
    }),
  };
}
