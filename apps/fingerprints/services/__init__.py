"""Every write, and the reading that it rests on."""
