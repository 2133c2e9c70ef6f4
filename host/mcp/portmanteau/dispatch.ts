import type { Route } from '../../contract/index.ts';

export const routesFor = (dispatch: 'foreground' | 'background') =>
  ({ route: dispatch === 'background' ? 'auto' : dispatch, fallbackRoute: dispatch }) as const;

const methods = {
  semantic: 'invoke',
  background: 'postmessage',
  foreground: 'click_input',
  browser: 'browser',
};

/** The replaced system's word for the way that a click went. */
export const methodOf = (route: Route): string => methods[route];
