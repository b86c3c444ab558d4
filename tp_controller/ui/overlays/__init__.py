"""What is drawn over the viewport. In play, all of it comes from a `WindowView`."""
