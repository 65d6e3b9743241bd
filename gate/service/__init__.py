"""What needs both the gate and the store."""
