"""From a character in the file to its profile and its clips."""
