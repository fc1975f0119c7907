"""The Modular Network of Schmidt and Bandar (1998)."""
