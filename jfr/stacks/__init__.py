"""What is known of frames: their names, their roles in a stack, and patterns that match them."""
