import { buffer } from 'node:stream/consumers';
import { ZipFile } from 'yazl';

const MAIN = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"';
const RELATION = 'http://schemas.openxmlformats.org/officeDocument/2006/relationships';
const PACKAGE = 'http://schemas.openxmlformats.org/package/2006';
const TYPE = 'application/vnd.openxmlformats-officedocument.spreadsheetml';

const escaped = (text) => String(text).replace(/[&<>"]/g, (unit) => `&#${unit.charCodeAt(0)};`);
const relations = (...list) =>
  `<Relationships xmlns="${PACKAGE}/relationships">${list
    .map(([type, target], at) => `<Relationship Id="r${at}" Type="${RELATION}/${type}" Target="${target}"/>`)
    .join('')}</Relationships>`;

export function zipOf(parts) {
  const zip = new ZipFile();
  for (const [name, content] of Object.entries(parts)) zip.addBuffer(Buffer.from(content), name);
  zip.end();
  return buffer(zip.outputStream);
}

/**
 * An .xlsx file, written without the libraries that are tested. A sheet is its rows, or `{ rows, hidden, hiddenRows,
 * merges }`. A cell is its value, or `{ value, format, formula, type }`; a format is its code or its built-in number.
 */
export function workbookOf(sheets, { properties = '', calculation = '', edit = (xml) => xml } = {}) {
  const formats = [0];
  const cellXml = (written, address) => {
    const { value, format = 0, formula, type } = typeof written === 'object' ? written : { value: written };
    if (!formats.includes(format)) formats.push(format);
    const kind = type ?? { string: formula ? 'str' : 'inlineStr', boolean: 'b' }[typeof value] ?? 'n';
    const text = escaped(kind === 'b' ? Number(value) : (value ?? ''));
    const content = kind === 'inlineStr' ? `<is><t xml:space="preserve">${text}</t></is>` : `<v>${text}</v>`;
    return `<c r="${address}" s="${formats.indexOf(format)}" t="${kind}">${formula ? `<f>${escaped(formula)}</f>` : ''}${content}</c>`;
  };
  const all = Object.entries(sheets).map(([name, sheet]) => ({
    name,
    ...(Array.isArray(sheet) ? { rows: sheet } : sheet),
  }));
  const files = all.map(({ rows, hiddenRows = {}, merges = [] }, index) => {
    const data = rows.map((cells, at) => {
      const hidden = hiddenRows[at + 1] ? ` hidden="${hiddenRows[at + 1]}"` : '';
      const written = cells.map((cell, column) =>
        cell === '' ? '' : cellXml(cell, `${String.fromCharCode(65 + column)}${at + 1}`),
      );
      return `<row r="${at + 1}"${hidden}>${written.join('')}</row>`;
    });
    const merged = merges.length
      ? `<mergeCells>${merges.map((range) => `<mergeCell ref="${range}"/>`).join('')}</mergeCells>`
      : '';
    return [
      `xl/worksheets/sheet${index}.xml`,
      edit(`<worksheet ${MAIN}><sheetData>${data.join('')}</sheetData>${merged}</worksheet>`),
    ];
  });
  const idOf = (format, at) => (typeof format === 'number' ? format : 164 + at);
  const codes = formats.map((format, at) =>
    typeof format === 'number'
      ? ''
      : `<numFmt numFmtId="${idOf(format, at)}" formatCode="${escaped(format)}"/>`,
  );
  const styles = formats.map(
    (format, at) =>
      `<xf numFmtId="${idOf(format, at)}" fontId="0" fillId="0" borderId="0" xfId="0" applyNumberFormat="1"/>`,
  );
  const listed = all.map(
    ({ name, hidden }, at) =>
      `<sheet name="${escaped(name)}" sheetId="${at + 1}" r:id="r${at}"${hidden ? ' state="hidden"' : ''}/>`,
  );
  const types = [
    ['xl/workbook.xml', 'sheet.main'],
    ['xl/styles.xml', 'styles'],
    ...files.map(([name]) => [name, 'worksheet']),
  ];
  return zipOf({
    '[Content_Types].xml': `<Types xmlns="${PACKAGE}/content-types"><Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>${types.map(([name, type]) => `<Override PartName="/${name}" ContentType="${TYPE}.${type}+xml"/>`).join('')}</Types>`,
    '_rels/.rels': relations(['officeDocument', 'xl/workbook.xml']),
    'xl/_rels/workbook.xml.rels': relations(
      ...files.map(([name]) => ['worksheet', name.slice('xl/'.length)]),
      ['styles', 'styles.xml'],
    ),
    'xl/workbook.xml': `<workbook ${MAIN} xmlns:r="${RELATION}"><workbookPr ${properties}/><sheets>${listed.join('')}</sheets><calcPr ${calculation}/></workbook>`,
    'xl/styles.xml': `<styleSheet ${MAIN}><numFmts>${codes.join('')}</numFmts><fonts><font/></fonts><fills><fill><patternFill patternType="none"/></fill></fills><borders><border/></borders><cellStyleXfs><xf numFmtId="0"/></cellStyleXfs><cellXfs>${styles.join('')}</cellXfs></styleSheet>`,
    ...Object.fromEntries(files),
  });
}
