"""What the pages show besides their fields."""
