"""The library's face: one async client, and the jobs that it shares with the CLI and the tools."""
