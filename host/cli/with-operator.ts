import { openDesktop } from '../../native/index.ts';
import type { OperatorApi } from '../contract/index.ts';
import { makePrivateFolder, resolveHome } from '../base/home.ts';
import { attachToHost } from '../client/attach.ts';

/** Runs `work` against the running host, or else against an engine of its own that no agent can reach. */
export async function withOperator<T>(
  work: (operator: OperatorApi, attached: boolean) => Promise<T>,
): Promise<T> {
  const home = resolveHome();
  const attachment = await attachToHost(home);
  const { operator, close } = attachment ?? (await openAlone(home));
  try {
    return await work(operator, !!attachment);
  } finally {
    await close();
  }
}

async function openAlone(home: string): Promise<{ operator: OperatorApi; close(): Promise<void> }> {
  const [{ Engine }, { createOperator }, { driverFrom }] = await Promise.all([
    import('../engine.ts'),
    import('../operator/index.ts'),
    import('../host.ts'),
  ]);
  const desktop = await openDesktop({ driver: driverFrom(process.env), home });
  const engine = new Engine({ home: makePrivateFolder(home), desktop });
  return { operator: createOperator(engine), close: () => engine.close() };
}
