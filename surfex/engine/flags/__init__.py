"""The findings that are reported beside the states of relations, grouped by what they check."""
