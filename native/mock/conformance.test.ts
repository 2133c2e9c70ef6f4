import { MockDesktop } from './index.ts';
import { describeConformance } from '../../e2e/conformance/suite.ts';

describeConformance('the mock', async () => {
  const desktop = new MockDesktop();
  return {
    desktop,
    close: () => desktop.close(),
    async open(options) {
      const form = desktop.openOrderForm(options);
      return { state: async () => form.state, close: async () => form.close() };
    },
  };
});
