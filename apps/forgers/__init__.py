"""Document models, seizures and the forgers behind them."""
