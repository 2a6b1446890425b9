"""Servers on loopback: the sidecar and the dashboard."""
