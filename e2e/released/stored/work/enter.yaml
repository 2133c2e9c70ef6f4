name: enter_order
params:
  - { name: customer }
  - { name: pause, default: 0s }
anchors:
  form: { type: Root, process: order-form, selector: "*" }
phases:
  - name: enter
    mount: [form]
    steps:
      - intent: enter the customer
        action: { type: SetValue, scope: form, selector: ">> edit[name=Customer]", value: "{param.customer}" }
        expect: { type: ElementEnabled, scope: form, selector: ">> button[name=Submit]" }
      - intent: submit
        once: true
        action: { type: Invoke, scope: form, selector: ">> button[name=Submit]" }
        expect: { type: ElementFound, scope: form, selector: ">> text[name^=Submitted]" }
      - intent: rest
        action: { type: Sleep, duration: "{param.pause}" }
        expect: { type: Always }
