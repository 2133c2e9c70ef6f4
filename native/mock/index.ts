import { MockDesktop } from './mock-desktop.ts';

export { MockControl } from './mock-control.ts';
export { MockDesktop } from './mock-desktop.ts';
export type { MockWindow, Received, WindowOptions } from './mock-window.ts';
export type { MockOrderForm } from './order-form.ts';
export { TextBuffer } from './text-buffer.ts';
export * from '../port/order-form-spec.ts';

/** The mock as it is opened by name: with one order form showing. */
export function openMockDesktop(): MockDesktop {
  const desktop = new MockDesktop();
  desktop.openOrderForm();
  return desktop;
}
