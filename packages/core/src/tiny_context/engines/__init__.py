"""What each tool works out. An engine returns a result and writes no reply."""
