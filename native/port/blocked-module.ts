export const BLOCKED_MODULE_HINT =
  'Windows may be blocking it because it is not signed. Look under Windows Security > App & browser control > Smart App Control, or ask the administrator about the application control policy.';

/** Node gives Windows' reason, in Windows' language, and then the module's path on a line of its own. */
const WINDOWS_REFUSAL = /\n(\\\\\?\\)?[a-z]:\\.*\.node$/i;

/** What Windows said of a native module that it would not load. Loaders wrap that in advice about npm. */
export function refusalToLoad(error: unknown): string | undefined {
  if (!(error instanceof Error)) return undefined;
  return WINDOWS_REFUSAL.test(error.message)
    ? error.message.replace(/\r?\n/g, ' ')
    : refusalToLoad(error.cause);
}
