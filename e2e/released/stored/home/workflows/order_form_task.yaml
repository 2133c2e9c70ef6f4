# Promoted from a recording.
# order-form must be open, as it was when the recording began.

version: 1
name: order_form_task
params:
  - name: customer
    description: What goes into "Customer".
    default: Recorded order
anchors:
  order_form:
    type: Root
    process: order-form
    selector: "*"
phases:
  - name: order_form
    mount: [ order_form ]
    steps:
      - intent: set edit "Customer"
        action: { type: SetValue, scope: order_form, selector: ">> [role=edit][name=Customer]", value: "{param.customer}" }
        expect: { type: ElementHasText, scope: order_form, selector: ">> [role=edit][name=Customer]", pattern: { exact: "{param.customer}" } }

      - intent: click button "Submit"
        action: { type: Invoke, scope: order_form, selector: ">> [role=button][name=Submit]" }
        expect: { type: ElementVisible, scope: order_form, selector: '>> [role=text][name^="Submitted "]' }
