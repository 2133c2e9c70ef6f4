import type { Desktop } from '../port/index.ts';
import type { OrderFormOptions, OrderFormState } from '../port/order-form-spec.ts';

export interface RunningForm {
  /** The application's own account of itself. */
  state(): Promise<OrderFormState>;
  /** Ends the application, if it still runs. */
  close(): Promise<void>;
}

/** What the conformance suite needs of a platform. */
export interface Harness {
  desktop: Desktop;
  /** Starts an order form, and resolves once `state` answers. The suite finds its window by the title. */
  open(options: OrderFormOptions & { title: string }): Promise<RunningForm>;
  close(): Promise<void>;
}
