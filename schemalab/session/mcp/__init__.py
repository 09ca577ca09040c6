"""MCP servers on the Tools page: connecting, their tools in the editor, and running a call."""
