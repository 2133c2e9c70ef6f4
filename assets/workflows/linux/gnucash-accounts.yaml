# yaml-language-server: $schema=../../workflow.schema.json
name: gnucash_accounts
description: Saves every account of the book that is open in GnuCash, with its total, as a sheet.
params:
  - { name: file, description: The sheet to write. It ends in .xlsx or .csv., example: accounts.xlsx }
outputs:
  - { name: accounts, description: The columns that the Accounts page shows. }
anchors:
  book: { type: Root, process: gnucash, selector: "[name$=GnuCash]" }
phases:
  - name: read
    mount: [book]
    steps:
      - intent: go to the accounts
        precondition: { type: ElementFound, scope: book, selector: &tab ">> [role=tab item][name=Accounts]" }
        action: { type: Select, scope: book, selector: *tab }
        expect: { type: ElementVisible, scope: book, selector: &tree ">> [role=tab item][name=Accounts] >> tree" }
      - intent: read every account, also those that are folded away
        action: { type: ExtractTable, scope: book, selector: *tree, key: accounts }
        expect: { type: EvalCondition, expr: "output_count('accounts') > 0" }
      - intent: write {param.file}
        action: { type: WriteTable, key: accounts, path: "{param.file}" }
        expect: { type: Always }
