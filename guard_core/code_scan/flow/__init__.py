"""The taint engine, which sees only the intermediate form and the rules."""
