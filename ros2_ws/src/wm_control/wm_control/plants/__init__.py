"""The plant's cycle, and the twins and arms behind it."""
