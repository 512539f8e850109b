"""Observation and golden to findings. Nothing here opens a file or starts a process."""
