"""Six STS3215 on a pseudo-terminal, byte for byte, moving the SO-101 twin."""
