/** One MCP or REST request, on any transport. */
export const MAX_REQUEST_BYTES = 4 * 1024 * 1024;
export const TOO_LARGE = `A request may have at most ${MAX_REQUEST_BYTES} bytes.`;
