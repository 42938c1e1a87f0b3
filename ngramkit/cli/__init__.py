"""The `ngramkit` command. Each command imports what it needs when it runs, so that all start quickly."""
