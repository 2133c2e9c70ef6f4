version: 1
allow:
  # The agent that enters orders.
  - app: order-form
    client: clerk
    can: [see, act, input, record]
    actions_per_minute: 600
  - app: order-form
    can: [see, act]
    workflow: sha256:146fa04edc5c8ed0e616c0ad0b5042eb024561ce348fd040f44b78aa13f36382
    name: enter_order
