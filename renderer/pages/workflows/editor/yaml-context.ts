// Where the cursor stands in a YAML text. While someone types, the text is seldom whole enough for a parser.

export interface Frame {
  /** The key whose value the cursor is in, if it is in one. */
  key?: string;
  /** What its key `type` says. */
  type?: string;
  keys: string[];
  /** A map of lines has the column of its keys, and any other its opening mark. */
  opening: number | '{' | '[';
}

const TOKEN =
  /\n|#.*|"(?:[^"\\\n]|\\.)*"?|'[^'\n]*'?|-(?= )|[{}[\],]|[\p{L}\p{N}_.<-]+:(?=\s|$)|[^\s,{}[\]]+/gu;

/** The maps around the end of `before`, the outermost first. Lists do not show. */
export function framesAt(before: string): Frame[] {
  const frames: Frame[] = [];
  const isInBraces = () => typeof frames.at(-1)?.opening === 'string';
  const leave = (column: number) => {
    while (Number(frames.at(-1)?.opening) > column) frames.pop();
  };
  const mapAt = (column: number): Frame => {
    leave(column);
    const last = frames.at(-1);
    if (last && (isInBraces() || last.opening === column)) return last;
    const frame = { opening: column, keys: [] };
    frames.push(frame);
    return frame;
  };
  let lineStart = 0;
  let onLine: 'nothing' | 'key' | 'text' = 'nothing';
  for (const { 0: token, index } of before.matchAll(TOKEN)) {
    const top = frames.at(-1);
    if (token === '\n') [lineStart, onLine] = [index + 1, 'nothing'];
    else if (onLine === 'text' || /^[#&]/.test(token)) continue;
    else if (token === '{' || token === '[') frames.push({ opening: token, keys: [] });
    else if (isInBraces() && (token === '}' || token === ']')) frames.pop();
    else if (top && isInBraces() && token === ',') top.key = undefined;
    else if (token === '-' && onLine === 'nothing') leave(index - lineStart);
    else if (/^[^"'].*:$/.test(token) && (isInBraces() ? !top?.key : onLine === 'nothing')) {
      const frame = mapAt(index - lineStart);
      frame.keys.push((frame.key = token.slice(0, -1)));
      onLine = 'key';
    } else {
      if (top?.key === 'type') top.type = token.replace(/["']/g, '');
      if (!isInBraces()) onLine = 'text';
    }
  }
  if (onLine === 'nothing' && !isInBraces()) mapAt(before.length - lineStart).key = undefined;
  return frames.filter(({ opening }) => opening !== '[');
}
