/** What a workflow may not exceed. docs/workflows.md and docs/batches.md state them. */
export const limits = {
  fileBytes: 1024 * 1024,
  /** Once aliases are expanded. */
  values: 200_000,
  nesting: 64,
  subflowDepth: 16,
  subflows: 200,
  /** Phases entered in one run, unless `defaults.max_phases` says otherwise. */
  phases: 10_000,
  expressionTokens: 1000,
  /** Of a number that is multiplied or divided. */
  factorDigits: 10_000,
  /** Of a table that is read beyond the rows in view. */
  tableRows: 20_000,
  regexMs: 1000,
  valueLength: 1024 * 1024,
  outputLength: 16 * 1024 * 1024,
  durationMs: 7 * 24 * 3_600_000,
  rowsFileBytes: 32 * 1024 * 1024,
  sheetRows: 250_000,
  sheetColumns: 1000,
  /** Of an .xlsx file, once it is unpacked. */
  workbookBytes: 100 * 1024 * 1024,
  workbookParts: 10_000,
  workbookTags: 5_000_000,
} as const;
