# yaml-language-server: $schema=../../workflow.schema.json
name: gnucash_invoice_line
description: Adds one line to an invoice in GnuCash that has not been posted, and saves the book.
params:
  - { name: invoice, description: Its number. }
  - { name: date }
  - { name: description }
  - { name: account }
  - { name: quantity }
  - { name: price }
outputs: []
defaults: { retry: none }
anchors:
  book: { type: Root, process: gnucash, selector: "[name$=GnuCash]" }
phases:
  - name: open the invoice
    subflow: gnucash-open-invoice.yaml
    params: { invoice: "{param.invoice}" }
  # GnuCash paints its grid. Only the editor of the current cell can be read, and the status bar says which that is.
  - name: enter the line
    mount: [book]
    steps:
      - intent: make sure that the invoice is there, and not yet posted
        action: { type: NoOp }
        expect:
          type: WindowWithAttribute
          process: gnucash
          title: { contains: " - Edit Invoice - {param.invoice} - GnuCash" }
      - intent: go to the blank line
        action: { type: Menu, scope: book, path: [Actions, Blank] }
        expect: { type: Always }
      - intent: shorten the year, of which GnuCash would read only two digits in some regions
        action: { type: Eval, key: date, expr: "regex_replace(param.date, '(?<=[-./])20(?=[0-9]{2}$)', '')" }
        expect: { type: Always }
      # The description comes last. After one that it knows, GnuCash would fill in that line's old price and tax.
      - intent: enter the account {param.account}
        action: { type: TypeText, scope: book, selector: "*", text: "{output.date}\t\t\t{param.account}\t" }
        expect: { type: ElementVisible, scope: book, selector: ">> status bar[name^=Enter the Quantity]" }
      - intent: enter the quantity and the price
        action: { type: TypeText, scope: book, selector: "*", text: "{param.quantity}\t{param.price}" }
        expect: { type: Always }
      - intent: check that GnuCash has not chosen another account than {param.account}
        action: &two-back { type: PressKey, scope: book, selector: "*", key: "{shift}({tab}{tab})" }
        expect:
          type: ElementHasText
          scope: book
          selector: &cell ">> [name=Entries] >> edit"
          pattern: { exact: "{param.account}" }
      - intent: go to the description
        action: *two-back
        expect: { type: Always }
      - intent: enter the description
        action: { type: SetValue, scope: book, selector: *cell, value: "{param.description}" }
        expect: { type: Always }
      - intent: go to the date
        action: { type: PressKey, scope: book, selector: "*", key: "{shift}{tab}" }
        expect: { type: Always }
      - intent: check that GnuCash has understood the date {param.date}
        timeout: 1s
        retry: { fixed: { count: 2, delay: 500ms } }
        action: { type: Extract, scope: book, selector: *cell, key: shown }
        expect:
          type: EvalCondition
          expr: >-
            regex_replace(shown, '\\b(20(?=\\d\\d\\b)|0\\B)+', '') ==
            regex_replace(param.date, '\\b(20(?=\\d\\d\\b)|0\\B)+', '')
      - intent: add the line
        once: true
        action: { type: Menu, scope: book, path: [Actions, Enter] }
        expect: &unsaved { type: WindowWithAttribute, process: gnucash, title: { starts_with: "*" } }
      - intent: save the book
        timeout: 2m
        action: { type: Menu, scope: book, path: [File, Save] }
        expect: { type: Not, condition: *unsaved }
