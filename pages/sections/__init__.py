"""The parts of each screen that is too large for one file, a folder a screen."""
