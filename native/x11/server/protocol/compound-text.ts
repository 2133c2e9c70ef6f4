/** The character sets that an escape sequence can name, by its last byte. */
// prettier-ignore
const singleByte: Record<string, string> = {
  A: 'latin1', B: 'iso-8859-2', C: 'iso-8859-3', D: 'iso-8859-4', F: 'iso-8859-7', G: 'iso-8859-6', H: 'iso-8859-8',
  L: 'iso-8859-5', M: 'iso-8859-9', T: 'iso-8859-11', V: 'iso-8859-10', Y: 'iso-8859-13', _: 'iso-8859-14',
  b: 'iso-8859-15',
};
const doubleByte: Record<string, string> = { A: 'gbk', B: 'euc-jp', C: 'euc-kr' };
const ESCAPE = '\x1b';
const UNKNOWN = '\ufffd';

/** Decodes one half of the bytes, under or from 128. Each of the sets above has its characters in the upper half. */
type Half = (bytes: Buffer) => string;

const ascii: Half = (bytes) => bytes.toString('latin1');
const katakana: Half = (bytes) => upper('shift_jis')(bytes);

function upper(encoding: string | undefined): Half {
  return (bytes) => (encoding ? new TextDecoder(encoding).decode(bytes.map((byte) => byte | 0x80)) : UNKNOWN);
}

/** X's Compound Text, which is ISO 2022 with stretches of UTF-8. Xlib reads it only in the process's own locale. */
export function decodeCompoundText(data: Buffer): string {
  let [left, right] = [ascii, ascii];
  const halves = (run: string) =>
    run.replace(/[!-~]+|[\xa0-\xff]+/g, (part) =>
      (part < '\x80' ? left : right)(Buffer.from(part, 'latin1')),
    );
  const [first = '', ...stretches] = data.toString('latin1').split(ESCAPE);
  const decoded = stretches.map((stretch) => {
    const [, kind = '', name = '', run = ''] = /^([ -/]*)([0-~]?)(.*)$/s.exec(stretch) ?? [];
    if (kind === '%' && name === 'G') return Buffer.from(run, 'latin1').toString('utf8');
    if (kind === '%/') return UNKNOWN;
    if (kind === '(') left = name === 'I' ? katakana : ascii;
    else if (kind === ')') right = katakana;
    else if (kind === '-') right = upper(singleByte[name]);
    else if (kind === '$(') left = upper(doubleByte[name]);
    else if (kind === '$)') right = upper(doubleByte[name]);
    return halves(run);
  });
  return first + decoded.join('');
}
