import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { readLines } from '../../../host/base/read-lines.ts';
import { attachToHost } from '../../../host/client/attach.ts';
import { connectToHost } from '../../../host/client/connect.ts';
import { serveHost } from '../../rig/agent.ts';
import { childrenOf } from '../../rig/processes.ts';

export const formRule = {
  app: 'order-form',
  can: ['see', 'act', 'input', 'window', 'clipboard', 'record'],
  actions_per_minute: 1_000_000,
};

const proc = (pid, name) => readFileSync(`/proc/${pid}/${name}`, 'utf8');
/** Of the main thread, which is the one that answers Stop. */
const busyMs = (pid) => Number(proc(pid, 'schedstat').split(' ')[0]) / 1e6;
const megabytes = (pid, field) =>
  Number(new RegExp(`${field}:\\s+(\\d+)`).exec(proc(pid, 'status'))[1]) / 1024;

/** `deskhand serve` on the mock desktop, with clients that cost this process next to nothing. */
export async function measuredHost(allow = [formRule]) {
  const home = mkdtempSync(path.join(tmpdir(), 'deskhand-bench-'));
  const host = await serveHost({ home, allow, env: { DESKHAND_DRIVER: 'mock', HOME: home } });
  const { operator, close } = await attachToHost(home);
  const [{ handle: window }] = await operator.call('listWindows', {});
  const family = () => [host.pid, ...childrenOf(host.pid)];
  const sum = (read) => family().reduce((total, pid) => total + read(pid), 0);

  async function client(toolSet = 'deskhand') {
    const socket = await connectToHost(home, { role: 'agent', client: 'bench', toolSet, env: {} });
    const replies = readLines(socket);
    const line = (message) => Buffer.from(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
    const send = async (bytes) => (socket.write(bytes), (await replies.next()).value?.text ?? '');
    const callLine = (name, args) => line({ id: 1, method: 'tools/call', params: { name, arguments: args } });
    return { socket, line, send, callLine, call: (name, args) => send(callLine(name, args)) };
  }

  return {
    ...host,
    window,
    operator,
    client,
    policy: () => new Promise((resolve) => operator.subscribe(({ policy }) => resolve(policy))()),
    cpuMs: () => sum(busyMs),
    peakMegabytes: () => sum((pid) => megabytes(pid, 'VmHWM')),
    /**
     * The longest that the operator would have waited for Stop, at any moment of `work` or its first `limitMs`. It asks
     * something harmless over and over by the same way, and Stop itself at the end. `busy` is the host's own share of a wait.
     */
    async longestWait(work, limitMs = Infinity) {
      const longest = { waited: 0, busy: 0 };
      const ask = async (name, input) => {
        const [began, busy] = [performance.now(), busyMs(host.pid)];
        await operator.call(name, input);
        longest.waited = Math.max(longest.waited, performance.now() - began);
        longest.busy = Math.max(longest.busy, busyMs(host.pid) - busy);
      };
      let done = false;
      const working = work().finally(() => (done = true));
      for (const until = performance.now() + limitMs; !done && performance.now() < until; await pause(1))
        await ask('listTokens', {});
      await ask('stop', { cause: 'button' });
      await working;
      await operator.call('resume', {});
      return longest;
    },
    async close() {
      await close();
      await host.close();
      rmSync(home, { recursive: true, force: true });
    },
  };
}
