"""Motion matching: plays whichever moment of a library of motion capture suits the input best."""
