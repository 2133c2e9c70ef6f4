import { appendFileSync, mkdirSync } from 'node:fs';
import path from 'node:path';
import { isSwitchedOn } from '../../session/pipeline/restrictions.ts';
import { variable } from './variables.ts';

/** Appends a call's line to the log in `DCC_MCP_LOG_DIR`, if that is set. `entry` must hold no text, keys or values. */
export function appendAudit(env: Record<string, string> | undefined, entry: { success: boolean }): void {
  const folder = variable(env, 'LOG_DIR');
  if (!folder || !path.isAbsolute(folder) || isSwitchedOn(variable(env, 'DISABLE_FILE_LOGGING'))) return;
  const json = JSON.stringify({
    event: 'ui_control_operation',
    dcc_type: variable(env, 'UI_CONTROL_DCC_TYPE') ?? variable(env, 'DCC_TYPE') ?? 'unknown',
    ...entry,
  });
  const line = `${new Date().toISOString()} ${entry.success ? 'INFO' : 'WARN'} dcc_mcp_core.ui_control.audit: ${json}\n`;
  try {
    mkdirSync(folder, { recursive: true });
    appendFileSync(path.join(folder, `dcc-mcp-ui-control.${process.pid}.log`), line, { mode: 0o600 });
  } catch {
    // It never fails the call, and Deskhand's own audit log has the step.
  }
}
