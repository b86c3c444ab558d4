"""Every setting of a character, declared once."""
