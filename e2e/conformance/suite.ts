import { afterAll, beforeAll, describe, test } from 'vitest';
import type { Feature } from '../../native/conformance/case.ts';
import { formCases, runFormCase } from '../../native/conformance/form-cases.ts';
import type { Harness } from '../../native/conformance/harness.ts';

/** The port's promises, as tests. `lacks` names each feature that is left out, with the reason. */
export function describeConformance(
  name: string,
  start: () => Promise<Harness>,
  { lacks = {} }: { lacks?: Partial<Record<Feature, string>> } = {},
): void {
  describe(`the desktop port on ${name}`, () => {
    let harness: Harness;
    beforeAll(async () => void (harness = await start()));
    afterAll(() => harness?.close());

    for (const one of formCases) {
      if (!one.needs || !lacks[one.needs]) test(one.name, () => runFormCase(one, harness));
    }
  });
}
