"""Writers, their documents and the characters cut from them."""
