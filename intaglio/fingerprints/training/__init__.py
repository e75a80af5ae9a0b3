"""Making a model. Only `fitting` and `network` import PyTorch, which the `train` extra provides."""
