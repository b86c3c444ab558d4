"""The course, the mannequin and the opponents that ship with the add-on."""
