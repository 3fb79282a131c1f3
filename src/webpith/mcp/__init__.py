"""The MCP face: the official SDK's low-level server around a toolbox."""
