"""Live MCP servers: where they are listed, how they are reached, and what their answers mean. See docs/mcp.md."""
