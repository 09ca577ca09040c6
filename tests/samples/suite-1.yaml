version: 1
models:
  - {provider: sandbox, model: shannon-3, endpoint: chat}
modes: [prompt, json_schema]
repeats: 2
threshold: 75%
settings:
  temperature: 0
  max_tokens: 200
  extra: {top_p: 0.9}
system: |
  Extract the order.
  Say nothing else.
schema_name: order
strict: false
schema:
  type: object
  properties:
    customer: {type: string}
    code: {type: string}
    total: {type: number}
    gift: {type: boolean}
    note: {type: [string, "null"]}
    $id: {type: string}
    toppings: {type: array, items: {type: string}}
    lines:
      type: array
      items:
        type: object
        properties:
          size: {enum: [small, large]}
          quantity: {type: integer}
  required: [customer]
cases:
  - name: exact
    prompt: Bao wants 4 large pizzas. The code is 007.
    expect:
      customer: Bao
      code: "007"
      gift: false
      note: null
      $$id: no
      lines:
        - {size: large, quantity: 4}
  - name: loose
    prompt: |
      Ada's order of 2026-01-02:
      ham, olives and basil, about 20 euros.
    expect:
      customer: {$pattern: ^Ada}
      total: {$near: 20, $within: 5%}
      toppings: {$any_order: [basil, ham, olives]}
      code: {$absent: true}
      note: {$contains: 2026-01-02}
      lines: {$in_order: [{$equals: {size: small, quantity: 1}}]}
  - prompt: What was ordered?
    attachments:
      - {url: "https://example.com/receipt.pdf", name: receipt.pdf}
      - name: dot.png
        detail: low
        base64: |
          iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmM
          IQAAAABJRU5ErkJggg==
