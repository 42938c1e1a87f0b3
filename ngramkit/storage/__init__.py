"""Models at rest: where they are, what their manifest says, and how one safely replaces another."""
