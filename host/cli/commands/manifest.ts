// Callers of dcc-cua run this for every session, so it loads next to nothing.
import { createHash } from 'node:crypto';
import { readFileSync, realpathSync } from 'node:fs';
import { version } from '../../base/version.ts';
import {
  capabilities,
  INTERFACE_VERSION,
  PROTOCOL_VERSION,
  snapshotTransports,
} from '../../mcp/ui-control/bridge/protocol.ts';

export function executable(): string {
  return realpathSync(process.argv[1] ?? process.execPath);
}

export function manifest(): void {
  const file = executable();
  const described = {
    schema_version: 1,
    name: 'dcc-cua',
    version: INTERFACE_VERSION,
    implementation: { name: 'deskhand', version },
    executable: { path: file, sha256: createHash('sha256').update(readFileSync(file)).digest('hex') },
    host: {
      protocol_version: PROTOCOL_VERSION,
      ensure_command: ['host-ensure'],
      snapshot_transports: snapshotTransports,
      capabilities,
    },
    core_bridge: { command: ['host-jsonl'] },
    runtime: { separate_driver_required: false },
  };
  console.log(JSON.stringify(described, undefined, 2));
}
