- id: schemalab-check
  name: schemalab check
  description: Finds what LLM providers would reject, ignore or change in schemas, tools, Pydantic models and Zod schemas.
  entry: schemalab check --only-schemas
  language: python
  types_or: [json, yaml, python, ts, tsx, javascript, jsx]
  require_serial: true
