"""What pages and the API take."""
