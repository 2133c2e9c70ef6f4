name: homebank_transaction
params:
  - { name: ref }
  - { name: date }
  - { name: payee }
  - { name: amount }
defaults: { timeout: 10s }
anchors:
  books: { type: Root, process: homebank, selector: '[name^=books.xhb|*books.xhb]' }
phases:
  - name: enter
    mount: [books]
    steps:
      - intent: close a form that a killed run has left open
        precondition: { type: DialogPresent, scope: books }
        action: { type: Invoke, scope: books, selector: '> dialog >> button[name=Close]' }
        expect: { type: DialogAbsent, scope: books }
      # By the pointer: GTK 3 would run the form inside an accessibility call, and hang if the host were killed then.
      - intent: open the form
        action: { type: Click, scope: books, selector: '>> button[name=Add]' }
        expect: { type: DialogPresent, scope: books }
      - intent: enter the amount
        action:
          {
            type: SetValue,
            scope: books,
            selector: '> dialog >> spinner[name=Amount:]',
            value: '{param.amount}',
          }
        expect: { type: Always }
      - intent: enter the date
        action:
          { type: SetValue, scope: books, selector: '> dialog >> edit[name=Date:]', value: '{param.date}' }
        expect: { type: Always }
      - intent: enter the payee
        action:
          { type: SetValue, scope: books, selector: '> dialog >> edit[name=Payee:]', value: '{param.payee}' }
        expect: { type: Always }
      - intent: enter the reference
        action:
          { type: SetValue, scope: books, selector: '> dialog >> edit[name=Memo:]', value: '{param.ref}' }
        expect: { type: Always }
      - intent: add it
        once: true
        action: { type: Invoke, scope: books, selector: '> dialog >> button[name=Add]' }
        expect: { type: Always }
      - intent: close the form
        action: { type: Invoke, scope: books, selector: '> dialog >> button[name=Close]' }
        expect: { type: DialogAbsent, scope: books }
      - intent: save
        action: { type: Menu, scope: books, path: [File, Save] }
        expect: { type: ElementFound, scope: books, selector: '[name^=books.xhb]' }
verify:
  - name: look in the file
    steps:
      - intent: count the saved transactions with this reference and amount
        retry: none
        timeout: 200ms
        action:
          type: Exec
          command: sh
          args:
            - -c
            - 'grep -F -e "wording=\"$1\"" "$3" | grep -c -F -e "amount=\"$2\"" || true'
            - sh
            - '{param.ref}'
            - '{param.amount}'
            - '{workflow.dir}/books.xhb'
          key: saved
        expect: { type: EvalCondition, expr: 'saved == 1' }
