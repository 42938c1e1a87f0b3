"""What `respace` did to a line."""


def space_changes(typed: str, mended: str) -> dict[str, list[int]]:
    """The offsets in `typed` before which a space was added, and of those that were removed."""
    added, removed, at = [], [], 0
    for offset, character in enumerate(typed):
        space_was_added = mended.startswith(" ", at) and character != " "
        if space_was_added:
            added.append(offset)
            at += 1
        if mended.startswith(character, at):
            at += 1
        else:
            removed.append(offset)
    return {"added": added, "removed": removed}
