# yaml-language-server: $schema=../../workflow.schema.json
name: gnucash_open_invoice
description: >-
  Brings an invoice to the front of GnuCash, if the book has it. It first cancels what an interrupted
  gnucash-invoices leaves behind: its dialogs, and a half-typed line.
params:
  - { name: invoice, description: Its number. }
  - { name: posted, default: "", description: "If given, the day on which it must have been posted." }
outputs: []
defaults: { retry: none }
anchors:
  book: { type: Root, process: gnucash, selector: "[name$=GnuCash]" }
phases:
  - name: start
    mount: [book]
    steps: []
  - name: dialogs
    flow_control: { condition: { type: DialogAbsent, scope: book }, go_to: tidy }
  - name: cancel a dialog
    steps:
      - intent: cancel a dialog of an interrupted run, or else close GnuCash's dialogs by hand
        action:
          type: Invoke
          scope: book
          selector: >-
            >> dialog[name^=Find Customer|Find Invoice|New Customer|New Invoice|Question|GnuCash Tip]:last
            >> button[name=Cancel|Close|No|No, not this time]:last
        expect: { type: Always }
      - intent: let it close
        action: { type: Sleep, duration: 500ms }
        expect: { type: Always }
      - intent: give up if dialogs keep coming
        timeout: 0s
        action: { type: Eval, key: cancelled, expr: cancelled + 1 }
        expect: { type: EvalCondition, expr: cancelled < 8 }
  - name: look again
    flow_control: { condition: { type: Always }, go_to: dialogs }
  - name: tidy
    steps:
      - intent: drop a half-typed line
        precondition: { type: WindowWithAttribute, process: gnucash, title: { contains: " - Edit Invoice - " } }
        action: { type: Menu, scope: book, path: [Actions, Cancel] }
        expect: { type: Always }
  - name: in front
    flow_control:
      go_to: end
      condition:
        type: AllOf
        conditions:
          - { type: EvalCondition, expr: "param.posted == ''" }
          - &in-front
            type: WindowWithAttribute
            process: gnucash
            title: { contains: " Invoice - {param.invoice} - GnuCash" }
  - name: search
    steps:
      - intent: open the search for invoices
        action: { type: Menu, scope: book, path: [Business, Customer, Find Invoice] }
        expect: { type: Always }
      - intent: enter the number
        action: { type: SetValue, scope: book, selector: ">> dialog[name=Find Invoice] >> edit", value: "{param.invoice}" }
        expect: { type: Always }
      - intent: search
        action: { type: Invoke, scope: book, selector: ">> dialog >> button[name=Find]" }
        expect: { type: Always }
      - intent: read the hits
        action: { type: ExtractTable, scope: book, selector: &hits ">> dialog[name=Find Invoice] >> table", key: hits }
        expect: { type: Always }
  - name: open
    for_each: hits
    # In brackets, since == takes 007 and 7 for the same number.
    precondition: { type: EvalCondition, expr: "'[{line.Num}]' == '[{param.invoice}]'" }
    steps:
      - intent: check that it was posted on {param.posted}
        precondition: { type: EvalCondition, expr: "param.posted != ''" }
        timeout: 0s
        action: { type: NoOp }
        expect:
          type: EvalCondition
          expr: >-
            regex_replace(line.Posted, '\\b(20(?=\\d\\d\\b)|0\\B)+', '') ==
            regex_replace(param.posted, '\\b(20(?=\\d\\d\\b)|0\\B)+', '')
      - intent: select the one invoice with this number
        action: { type: SelectRow, scope: book, selector: *hits, column: Num, value: "{param.invoice}" }
        expect: { type: Always }
      - intent: open it
        action: { type: Invoke, scope: book, selector: ">> dialog >> button[name=View/Edit Invoice]" }
        expect: *in-front
  - name: close the search
    steps:
      - intent: close the search
        action: { type: Invoke, scope: book, selector: ">> dialog >> button[name=Close]" }
        expect: { type: DialogAbsent, scope: book }
  - name: end
    steps: []
