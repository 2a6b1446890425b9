"""Translation between each host and the guard. Nothing here decides."""
