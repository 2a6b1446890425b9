"""The memory boundary: files that steer later sessions, files that grant power, and the guard itself."""
