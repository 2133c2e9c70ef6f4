import type { Route } from '../../contract/index.ts';

export const routesFor = (dispatch: 'foreground' | 'background') =>
  ({ route: dispatch === 'background' ? 'auto' : dispatch, fallbackRoute: dispatch }) as const;

/** The replaced system's word for the way that a click went. */
export function methodOf(route: Route, dispatch: 'foreground' | 'background', count = 1): string {
  if (route !== 'foreground')
    return { semantic: 'invoke', background: 'postmessage', browser: 'browser' }[route];
  if (dispatch === 'background') return 'click_input';
  return count === 2 ? 'double_click' : 'click';
}
