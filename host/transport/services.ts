import type { ClientTokens } from '../authority/client-tokens.ts';
import type { Desks } from '../fleet/desks/desks.ts';
import type { Fleet } from '../fleet/fleet.ts';
import type { ToolServices } from '../mcp/services.ts';

/** The parts of the host that the ways in use. */
export interface TransportServices extends ToolServices {
  tokens: ClientTokens;
  fleet: Fleet;
  desks: Desks;
}
