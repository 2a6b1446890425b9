"""What a scan looks like to its reader."""
