"""What outlasts a process: SQLite files that several processes share."""
