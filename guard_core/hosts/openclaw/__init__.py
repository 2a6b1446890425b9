"""OpenClaw's hook events in, and what each hook should return out. The plugin only carries them."""
