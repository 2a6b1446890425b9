"""Static scanner behind `airlock code`. It parses source files and never imports or runs them."""
