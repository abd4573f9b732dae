"""All that reads what an older Surfex recorded. Nothing here is imported for a newer log.

0.1 (log format 1) hashed a unit's markdown as it was typed. Such a version is translated to
today's as the log is loaded: by a table in the log, or else by finding the unit that 0.1's reader
gives that version. The first new recording adds the table, so that this is done only once.
"""
