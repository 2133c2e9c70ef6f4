/** Counts what an agent pays: its calls, and the bytes of text that it is given. */
export function costMeter() {
  let total;
  const reset = () => void (total = { calls: 0, failed: 0, bytes: 0 });
  reset();

  function count(agent) {
    async function call(...args) {
      const reply = await agent.call(...args);
      total.calls++;
      total.failed += Number(reply.isError);
      total.bytes += Buffer.byteLength(reply.text);
      return reply;
    }
    async function ok(name, args = {}) {
      const reply = await call(name, args);
      if (reply.isError) throw new Error(`${name} failed: ${reply.text}`);
      return reply;
    }
    return { ...agent, call, ok };
  }
  return { count, reset, total: () => ({ ...total }) };
}
