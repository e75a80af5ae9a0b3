"""What a laboratory does before it trusts a model: check its file, and validate it on its own prints."""
