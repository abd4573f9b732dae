"""The jobs behind `surfex.project`: each joins git, the scanners and the engine."""
