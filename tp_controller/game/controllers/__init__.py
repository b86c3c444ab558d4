"""What drives a character."""
