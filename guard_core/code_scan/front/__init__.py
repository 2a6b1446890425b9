"""Front ends: find source files and lower each language to the intermediate form."""
