export * from './actions.ts';
export {
  ensureBrowser,
  listTabs,
  pageHtml,
  reachableBrowsers,
  waitForNetworkIdle,
  waitForTab,
  type TabRequest,
} from './pages.ts';
export * from './transfers.ts';
