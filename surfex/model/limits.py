"""Sizes past which input is refused. All are far above real use."""

FILE_BYTES = 16 * 2**20
NOTE_CHARACTERS = 10_000
RECORDING_ENTRIES = 1_000_000
RECORDING_BYTES = 512 * 2**20
RUN_FILE_BYTES = 512 * 2**20
