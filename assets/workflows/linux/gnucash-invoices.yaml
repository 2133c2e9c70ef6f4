# yaml-language-server: $schema=../../workflow.schema.json
name: gnucash_invoices
description: >-
  Enters an invoice with its lines into the book that is open in GnuCash, posts it and saves.
  A customer that the book does not have is added.
params:
  - { name: invoice, description: Its number. The book must not have it yet. }
  - { name: customer, description: The company's name. }
  - { name: date, description: "In the order in which GnuCash shows dates, such as 01/15/2026." }
lines:
  - { name: description }
  - { name: account, description: "An income account's full name, such as Income:Sales." }
  - { name: quantity, default: "1" }
  - { name: price, description: "Of one unit, before tax." }
outputs: []
defaults: { retry: none }
anchors:
  book: { type: Root, process: gnucash, selector: "[name$=GnuCash]" }
phases:
  - name: check
    for_each: lines
    steps:
      - intent: check that the quantity and the price are numbers, and that the date is one
        timeout: 0s
        action:
          type: Eval
          key: amount
          expr: >-
            regex_replace(regex_replace(line.quantity, ',(?=\\d{3})', ''), ',', '.') *
            regex_replace(regex_replace(line.price, ',(?=\\d{3})', ''), ',', '.')
        expect: { type: EvalCondition, expr: "regex_match(param.date, '^[0-9]{1,4}([-./][0-9]{1,4}){2}$')" }
  - name: look for the number
    subflow: gnucash-open-invoice.yaml
    params: { invoice: "{param.invoice}" }
  - name: invoice
    mount: [book]
    checkpoint: true
    steps:
      - intent: make sure that the book has no invoice {param.invoice} yet
        timeout: 0s
        action: { type: NoOp }
        expect:
          type: Not
          condition:
            type: WindowWithAttribute
            process: gnucash
            title: { contains: " Invoice - {param.invoice} - GnuCash" }
      - intent: make sure that GnuCash shows no dialog
        action: { type: NoOp }
        expect: { type: DialogAbsent, scope: book }
      - intent: begin an invoice
        action: { type: Menu, scope: book, path: [Business, Customer, New Invoice] }
        expect: { type: Always }
      - intent: enter its number
        action: { type: SetValue, scope: book, selector: &number ">> dialog >> [name=Invoice Information] >> edit", value: "{param.invoice}" }
        expect: { type: Always }
      - &short-year
        intent: shorten the year, of which GnuCash would read only two digits in some regions
        action: { type: Eval, key: date, expr: "regex_replace(param.date, '(?<=[-./])20(?=[0-9]{2}$)', '')" }
        expect: { type: Always }
      # GnuCash keeps its date fields out of the tree.
      - intent: enter its date
        action: { type: PressKey, scope: book, selector: *number, key: "{tab}{output.date}" }
        expect:
          type: WindowWithAttribute
          process: gnucash
          title: { exact: "New Invoice - {param.invoice}" }
      - intent: open the search for customers
        action: { type: Invoke, scope: book, selector: ">> dialog >> button[name=Select...]" }
        expect: { type: Always }
      - intent: enter the customer's name
        action: { type: SetValue, scope: book, selector: ">> dialog[name=Find Customer] >> edit", value: "{param.customer}" }
        expect: { type: Always }
      - intent: search
        action: { type: Invoke, scope: book, selector: ">> dialog >> button[name=Find]" }
        expect: { type: ElementFound, scope: book, selector: &hits ">> dialog[name=Find Customer] >> table" }
      - intent: begin a customer, if none has just that name
        precondition:
          type: Not
          condition: &known
            type: ElementFound
            scope: book
            selector: ">> dialog[name=Find Customer] >> table > [name={param.customer}]"
        action: { type: Invoke, scope: book, selector: ">> dialog >> button[name=New Customer]" }
        expect: &adding { type: WindowWithAttribute, process: gnucash, title: { starts_with: New Customer } }
      - intent: enter the company
        precondition: *adding
        action: { type: SetValue, scope: book, selector: ">> [name=Identification] >> edit:nth(1)", value: "{param.customer}" }
        expect: { type: Always }
      - intent: add the customer
        once: true
        precondition: *adding
        action: { type: Invoke, scope: book, selector: ">> dialog[name^=New Customer] >> button[name=OK]" }
        expect: { type: AllOf, conditions: [{ type: Not, condition: *adding }, *known] }
      - intent: choose {param.customer} among the hits
        action: { type: SelectRow, scope: book, selector: *hits, column: Company, value: "{param.customer}" }
        expect: { type: Always }
      - intent: take that customer
        action: { type: Invoke, scope: book, selector: ">> dialog[name=Find Customer] >> button[name=Select]" }
        expect: { type: Not, condition: { type: WindowWithAttribute, process: gnucash, title: { exact: Find Customer } } }
      - intent: add the invoice
        once: true
        action: { type: Invoke, scope: book, selector: ">> dialog[name^=New Invoice] >> button[name=OK]" }
        expect: &unposted
          type: WindowWithAttribute
          process: gnucash
          title: { contains: " - Edit Invoice - {param.invoice} - GnuCash" }
      - &save
        intent: save the book
        timeout: 2m
        action: { type: Menu, scope: book, path: [File, Save] }
        expect: &saved { type: Not, condition: { type: WindowWithAttribute, process: gnucash, title: { starts_with: "*" } } }
  - name: lines
    for_each: lines
    checkpoint: true
    subflow: gnucash-invoice-line.yaml
    params:
      invoice: "{param.invoice}"
      date: "{param.date}"
      description: "{line.description}"
      account: "{line.account}"
      quantity: "{line.quantity}"
      price: "{line.price}"
  - name: add up
    for_each: lines
    steps:
      - &add-up
        intent: add the line's amount in cents
        action:
          type: Eval
          key: cents
          expr: >-
            cents + round(100 *
            regex_replace(regex_replace(line.quantity, ',(?=\\d{3})', ''), ',', '.') *
            regex_replace(regex_replace(line.price, ',(?=\\d{3})', ''), ',', '.'))
        expect: { type: Always }
  - name: open
    subflow: gnucash-open-invoice.yaml
    params: { invoice: "{param.invoice}" }
  - name: post
    checkpoint: true
    steps:
      - intent: make sure that the invoice is there, and not yet posted
        action: { type: NoOp }
        expect: *unposted
      - &adds-up
        intent: check that GnuCash has each line, and none twice
        timeout: 1s
        action: { type: Extract, scope: book, selector: ">> text[name=Subtotal:]:parent > text:nth(3)", key: shown }
        expect: { type: EvalCondition, expr: "regex_replace(shown, '[^0-9-]', '') == cents" }
      - *short-year
      - intent: begin to post
        action: { type: Menu, scope: book, path: [Edit, Post Invoice] }
        expect: { type: ElementFound, scope: book, selector: ">> dialog >> text[name=Post Date]" }
      - intent: enter the date of posting
        action: { type: TypeText, scope: book, selector: "> dialog", text: "{output.date}\t" }
        expect: { type: Always }
      - intent: make it due on that day, unless the customer has terms
        precondition:
          type: ElementHasText
          scope: book
          selector: ">> [name=Billing Information] >> edit[name=Terms]"
          pattern: { exact: None }
        action: { type: TypeText, scope: book, selector: "> dialog", text: "\t{output.date}\t" }
        expect: { type: Always }
      - intent: post it
        once: true
        action: { type: Invoke, scope: book, selector: ">> dialog >> button[name=OK]" }
        expect: &posted
          type: WindowWithAttribute
          process: gnucash
          title: { contains: " - View Invoice - {param.invoice} - GnuCash" }
      - *save
verify:
  - name: look it up
    mount: [book]
    subflow: gnucash-open-invoice.yaml
    params: { invoice: "{param.invoice}", posted: "{param.date}" }
  - name: add up again
    for_each: lines
    steps: [*add-up]
  - name: compare
    steps:
      - intent: check that it is posted to this customer, and that the book is saved
        timeout: 1s
        action: { type: NoOp }
        expect:
          type: AllOf
          conditions:
            - *posted
            - *saved
            - type: ElementHasText
              scope: book
              selector: ">> [name=Billing Information] >> edit[name=Customer]"
              pattern: { exact: "{param.customer}" }
      - *adds-up
      - intent: close the invoice
        action: { type: Menu, scope: book, path: [File, Close] }
        expect: { type: Not, condition: *posted }
