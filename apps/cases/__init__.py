"""Cases, with their members, people, exhibits and requests for examination."""
