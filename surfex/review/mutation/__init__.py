"""Coverage by experiment: break the code in small ways, and see whether a test fails."""
