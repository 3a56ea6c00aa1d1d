"""The engine of read_section: from a locator to the blocks that it names, and from those to a bounded piece."""
