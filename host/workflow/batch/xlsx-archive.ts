import { buffer } from 'node:stream/consumers';
import { fromBufferPromise } from 'yauzl';
import { ZipFile } from 'yazl';
import { limits } from '../language/limits.ts';
import { mistake } from '../language/mistake.ts';

export const SAVE_AGAIN = 'Open it in a spreadsheet, and save it as .xlsx or "CSV UTF-8".';
const SMALLER = 'Copy only the rows to enter into a new workbook, or save their sheet as "CSV UTF-8".';

/** Each part by its name. No more is unpacked than the archive declares, and none if that is too much. */
export async function unpack(bytes: Buffer): Promise<Map<string, Buffer>> {
  const zip = await fromBufferPromise(bytes, { validateEntrySizes: true });
  if (zip.entryCount > limits.workbookParts)
    throw mistake(`The workbook is over the limit of ${limits.workbookParts} parts.`, SMALLER);
  const entries = [];
  for await (const entry of zip.eachEntry()) if (!entry.fileName.endsWith('/')) entries.push(entry);
  if (entries.reduce((sum, entry) => sum + entry.uncompressedSize, 0) > limits.workbookBytes) {
    const most = limits.workbookBytes / 1024 / 1024;
    throw mistake(`The workbook unpacks to more than the limit of ${most} MB.`, SMALLER);
  }
  const parts = new Map<string, Buffer>();
  for (const entry of entries)
    parts.set(entry.fileName, await buffer(await zip.openReadStreamPromise(entry)));
  return parts;
}

/** The reader's memory grows with the number of tags. */
function requireFewTags(parts: Iterable<Buffer>): void {
  let tags = 0;
  for (const part of parts) {
    for (let at = part.indexOf(0x3c); at >= 0; at = part.indexOf(0x3c, at + 1))
      if (++tags > limits.workbookTags)
        throw mistake('The workbook is over the limit of about a million cells.', SMALLER);
  }
}

const ROW_AND_FIRST_CELL = /<(?:\w+:)?row(?=[\s/>])([^<>]*)>(?:\s*<(?:\w+:)?c(?=[\s/>])(?![^<>]*\sr=)())?/g;

/** The format has several spellings of some things, and xlsx-convert reads only Excel's. */
function asExcelWritesIt(xml: string): string {
  let row = 0;
  return (
    xml
      // LibreOffice writes "true" for "1".
      .replace(/<(?:\w+:)?(?:row|workbookPr)\s[^<>]*>/g, (tag) => tag.replace(/=(["'])true\1/g, '="1"'))
      // A cell may leave out its address.
      .replace(ROW_AND_FIRST_CELL, (text, attributes: string, unplaced?: string) => {
        row = Number(/\sr=["'](\d+)/.exec(attributes)?.[1] ?? row + 1);
        return unplaced === undefined ? text : `${text} r="A${row}"`;
      })
      // It reports the two built-in formats that follow the region by these codes, so written ones must differ.
      .replace(/(formatCode="m\/d\/yy(?: h:mm)?)"/g, '$1;@"')
  );
}

/** The same workbook, within the limits and ready for the reader. */
export async function checkedWorkbook(bytes: Buffer): Promise<Buffer> {
  const parts = await unpack(bytes);
  if (parts.has('mimetype')) throw mistake('This is an OpenDocument file, which cannot be read.', SAVE_AGAIN);
  if (![...parts.keys()].some((name) => /^xl\/[^/]*workbook[^/]*\.xml$/i.test(name)))
    throw mistake('This is an archive, but not an .xlsx workbook.', SAVE_AGAIN);
  requireFewTags(parts.values());
  const zip = new ZipFile();
  for (const [name, part] of parts) {
    const content = name.endsWith('.xml')
      ? Buffer.from(asExcelWritesIt(part.toString('latin1')), 'latin1')
      : part;
    zip.addBuffer(content, name, { compress: false });
  }
  zip.end();
  return buffer(zip.outputStream);
}
