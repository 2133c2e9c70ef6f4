/** One MCP or REST request, on any transport. */
export const MAX_REQUEST_BYTES = 4 * 1024 * 1024;
export const TOO_LARGE = `A request may have at most ${MAX_REQUEST_BYTES} bytes.`;

/** What a request costs to parse and check goes by these far more than by its bytes. */
export const MAX_JSON_VALUES = 25_000;
export const MAX_JSON_DEPTH = 100;
export const TOO_INTRICATE = `A request may have at most ${MAX_JSON_VALUES} values, nested at most ${MAX_JSON_DEPTH} deep.`;

/** Whether JSON is past those two limits, told without parsing it. */
export function isTooIntricate(json: string, maxValues = MAX_JSON_VALUES): boolean {
  const marks = /["[\]{},]/g;
  let [values, depth] = [0, 0];
  for (let mark; (mark = marks.exec(json)?.[0]);) {
    if (mark === '"') marks.lastIndex = endOfString(json, marks.lastIndex);
    if (mark === '[' || mark === '{') depth++;
    if (mark === ']' || mark === '}') depth--;
    // Marks that count for nothing are held to a number too, for text that is no JSON at all.
    values += mark === ',' || mark === '[' || mark === '{' ? 1 : 1 / 64;
    if (values > maxValues || depth > MAX_JSON_DEPTH) return true;
  }
  return false;
}

function endOfString(json: string, from: number): number {
  const quote = json.indexOf('"', from);
  if (quote < 0) return json.length;
  if (json[quote - 1] !== '\\') return quote + 1;
  let at = from;
  while (at < json.length && json[at] !== '"') at += json[at] === '\\' ? 2 : 1;
  return at + 1;
}

export const DAY_MS = 24 * 60 * 60_000;
